#include "mail/show.h"

#include "base/clock.h"
#include "base/pattern.h"
#include "base/text.h"
#include "documents/document.h"
#include "mail/address.h"

#define SNIPPET_BYTES 140
#define MAX_OPENED_ATTACHMENTS 3
#define FOOTER_TOKENS 60

static Document *read_part(const Settings *settings, const LetterPart *part, GError **error)
{
    return document_read(settings, &(DocumentSource){part->bytes, part->type}, error);
}

static char *snippet_of(const Settings *settings, const Letter *letter)
{
    g_autoptr(Document) document =
        letter->texts->len ? read_part(settings, letter->texts->pdata[0], NULL) : NULL;
    /* Newsletters pad their first line with hundreds of invisible characters. */
    g_autofree char *words = pattern_replace("<?https?://\\S+|(?<!\\S)[\\p{Cf}\\x{34F}\\x{2800}]+",
                                             0, document ? document->text : "", "");
    return text_one_line(words, SNIPPET_BYTES);
}

static void append_facts(GString *text, const Mail *mail, GTimeZone *zone)
{
    g_autofree char *date = clock_format(mail->facts->received_at, zone, "%a %F %H:%M");
    g_autofree char *folder = mailbox_folder_label(mail->place->folder);
    g_string_append_printf(text, "id=" MAIL_ID_FORMAT " %s%s%s%s%s", mail->place->id, date,
                           mail->facts->is_read ? "" : ", unread",
                           mail->facts->is_flagged ? ", flagged" : "",
                           mail->facts->is_answered ? ", answered" : "",
                           mail->letter->has_attachments ? ", with attachments" : "");
    if (!text_is(folder, "INBOX"))
        g_string_append_printf(text, ", in %s", folder);
}

static char *entry_of(const Settings *settings, const Mail *mail, GTimeZone *zone)
{
    const Letter *letter = mail->letter;
    g_autofree char *own = mail_own_address(settings);
    bool is_own = settings_lists(letter->senders, own);
    g_autofree char *from = text_clip(letter->from, 120), *to = text_clip(letter->to, 120);
    g_autofree char *subject = text_clip(letter->subject, 160);
    g_autofree char *snippet = snippet_of(settings, letter);
    GString *entry = g_string_new("\n");
    append_facts(entry, mail, zone);
    g_string_append_printf(entry, ", from %s%s%s\n  %s%s%s", from, is_own ? " to " : "",
                           is_own ? to : "", *subject ? subject : "(no subject)",
                           *snippet ? " | " : "", snippet);
    return g_string_free(entry, false);
}

char *mail_show_list(const Settings *settings, const Matches *list, GTimeZone *zone,
                     size_t max_tokens)
{
    GString *text = g_string_new(list->total ? NULL : "No mail matches.");
    if (list->total)
        g_string_printf(text, "%u mail%s:", list->total, list->total == 1 ? "" : "s, newest first");
    guint shown = 0;
    for (; shown < list->mails->len; shown++) {
        g_autofree char *entry = entry_of(settings, list->mails->pdata[shown], zone);
        if (shown && text_tokens(text->str) + text_tokens(entry) + FOOTER_TOKENS > max_tokens)
            break;
        g_string_append(text, entry);
    }
    if (shown && shown < list->total) {
        const Mail *last = list->mails->pdata[shown - 1];
        g_autofree char *time = clock_format(last->facts->received_at, zone, "%FT%T");
        g_string_append_printf(text, "\n[For the %u older, add before:%s to the query.]",
                               list->total - shown, time);
    }
    if (list->folders_left_out)
        g_string_append_printf(text, "\n[%u folders were not searched; name one with in:.]",
                               list->folders_left_out);
    return g_string_free(text, false);
}

static void append_part(GString *text, const Settings *settings, const LetterPart *part,
                        GString *links)
{
    if (g_bytes_get_size(part->bytes) == 0)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) document = read_part(settings, part, &error);
    if (!document) {
        g_string_append_printf(text, "\n[This part cannot be read: %s]\n", error->message);
        return;
    }
    g_string_append_printf(text, "\n%s\n", g_strchomp(document->text));
    for (guint i = 0; i < document->links->len; i++)
        g_string_append_printf(links, "%s\n", (char *)document->links->pdata[i]);
}

static void append_headers(GString *text, const Letter *letter)
{
    g_string_append_printf(text, "\nFrom: %s\nTo: %s\n", letter->from, letter->to);
    if (*letter->cc)
        g_string_append_printf(text, "Cc: %s\n", letter->cc);
    g_autofree char *senders = g_strjoinv(", ", letter->senders);
    g_autofree char *replies = g_strjoinv(", ", letter->reply_addresses);
    if (!text_is(senders, replies))
        g_string_append_printf(text, "Reply-To: %s\n", replies);
    g_string_append_printf(text, "Subject: %s\n", letter->subject);
}

char *mail_show(const Settings *settings, const Mail *mail, GTimeZone *zone, GString *links)
{
    const Letter *letter = mail->letter;
    bool is_cut = mail->facts->size > MAIL_MAX_BYTES;
    GString *text = g_string_new(NULL);
    append_facts(text, mail, zone);
    append_headers(text, letter);
    for (guint i = 0; i < letter->attachments->len && !is_cut; i++) {
        const LetterPart *part = letter->attachments->pdata[i];
        g_autofree char *size = g_format_size(g_bytes_get_size(part->bytes));
        g_string_append_printf(text, "Attachment id=" MAIL_ID_FORMAT "/%u: %s, %s\n",
                               mail->place->id, i + 1, part->name, size);
    }
    if (letter->attachments->len && !is_cut)
        g_string_append(text, "[An attachment's id also works as a file's path: to send it, or in "
                              "a command, as in cp ID NAME to keep it.]\n");
    if (is_cut)
        g_string_append_printf(
            text,
            "[This mail has %u MiB, over the limit of %d MiB. Only its start was "
            "loaded, and its attachments cannot be opened.]\n",
            mail->facts->size >> 20, MAIL_MAX_BYTES >> 20);
    if (letter->is_malformed)
        g_string_append(text, "[This mail is malformed, so parts of it may be missing.]\n");
    for (guint i = 0; i < letter->texts->len; i++)
        append_part(text, settings, letter->texts->pdata[i], links);

    /* Pictures are mostly logos, and are looked at one by one. */
    for (guint i = 0, opened = 0; i < letter->attachments->len && !is_cut; i++) {
        const LetterPart *part = letter->attachments->pdata[i];
        if (g_ascii_strncasecmp(part->type, "image/", 6) == 0 || ++opened > MAX_OPENED_ATTACHMENTS)
            continue;
        g_string_append_printf(text, "\n--- %s ---", part->name);
        append_part(text, settings, part, links);
    }
    return g_strchomp(g_string_free(text, false));
}

char *mail_show_title(const Mail *mail)
{
    const Letter *letter = mail->letter;
    g_autofree char *subject = text_clip(*letter->subject ? letter->subject : "(no subject)", 60);
    g_autofree char *sender = text_clip(*letter->senders ? *letter->senders : letter->from, 60);
    return g_strdup_printf("“%s” from %s", subject, *sender ? sender : "an unknown sender");
}
