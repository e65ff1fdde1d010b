#include "base/text.h"
#include "mail/address.h"
#include "mail/search.h"
#include "mail/send.h"
#include "tools/shared/mail_tool.h"
#include "tools/shared/named_file.h"

#include <gio/gio.h>
#include <string.h>

#define MAX_RECIPIENTS 20
#define MAX_SUBJECT_BYTES 500
#define MAX_BODY_BYTES 20000
#define MAX_ATTACHMENTS 10
#define MAX_ATTACHED_BYTES (18 << 20) /* Providers take 25 MB, and encoding adds a third. */

static bool is_offered(const Settings *settings, Db *db, bool is_guest)
{
    return mail_tool_is_offered(settings, db, is_guest) && settings->smtp_url;
}

static LetterPart *whole_mail(const ToolContext *context, int64_t id, GError **error)
{
    g_autoptr(Mailbox) mailbox = mail_tool_open(context, error);
    g_autoptr(Mail) mail = mailbox ? mailbox_find(mailbox, id, false, error) : NULL;
    if (!mail ||
        !(mail->facts->size <= MAX_ATTACHED_BYTES ||
          fail(error, "attachments can have %d MiB in all", MAX_ATTACHED_BYTES >> 20)) ||
        !mailbox_load(mailbox, mail, error))
        return NULL;
    g_autofree char *title = text_clip(*mail->letter->subject ? mail->letter->subject : "mail", 80);
    g_autofree char *name = g_strconcat(g_strdelimit(title, "/\\:", ' '), ".eml", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(mail->facts->bytes->str, mail->facts->bytes->len);
    return letter_part_new(name, LETTER_TYPE, bytes);
}

static LetterPart *attachment_named(const ToolContext *context, const char *typed, GError **error)
{
    int64_t id = 0;
    if (!g_ascii_isdigit(*typed) && mail_id_parse(typed, &id, NULL, NULL))
        return whole_mail(context, id, error);
    g_autofree char *path = named_file_path(context, typed, error);
    LetterPart *file = path ? named_file_read(context, path, NULL, error) : NULL;
    if (file && !file->type)
        file->type = g_content_type_guess(file->name, g_bytes_get_data(file->bytes, NULL),
                                          g_bytes_get_size(file->bytes), NULL);
    return file;
}

static bool read_attachments(const ToolContext *context, const cJSON *names, MailDraft *draft,
                             GError **error)
{
    if (cJSON_GetArraySize(names) > MAX_ATTACHMENTS)
        return fail(error, "a mail can have %d attachments at most", MAX_ATTACHMENTS);
    draft->attachments = g_ptr_array_new_with_free_func((GDestroyNotify)letter_part_free);
    size_t total = 0;
    JSON_EACH (name, names) {
        LetterPart *part = attachment_named(context, cJSON_GetStringValue(name), error);
        if (!part)
            return false;
        g_ptr_array_add(draft->attachments, part);
        if ((total += g_bytes_get_size(part->bytes)) > MAX_ATTACHED_BYTES)
            return fail(error, "attachments can have %d MiB in all", MAX_ATTACHED_BYTES >> 20);
    }
    return true;
}

static bool read_original(const ToolContext *context, const char *typed, MailDraft *draft,
                          GError **error)
{
    int64_t id = 0;
    g_autoptr(Mailbox) mailbox =
        mail_id_parse(typed, &id, NULL, error) ? mail_tool_open(context, error) : NULL;
    g_autoptr(Mail) original = mailbox ? mailbox_find(mailbox, id, false, error) : NULL;
    if (original)
        mail_draft_answer(draft, context->settings, id, original->letter);
    return original != NULL;
}

static bool read_copies(const char *typed, MailDraft *draft, GError **error)
{
    if (!(draft->cc = mail_addresses_parse(typed, error)))
        return false;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (char **address = draft->to; address && *address; address++)
        if (!settings_lists(draft->cc, *address))
            g_strv_builder_add(all, *address);
    g_strv_builder_addv(all, (const char **)draft->cc);
    g_strfreev(draft->to);
    draft->to = g_strv_builder_end(all);
    return true;
}

static bool read_draft(const ToolContext *context, MailDraft *draft, GError **error)
{
    const char *to = argument_text(context, "to"), *subject = argument_text(context, "subject");
    const char *reply_to = argument_text(context, "reply_to"), *cc = argument_text(context, "cc");
    draft->body = argument_text(context, "body");
    if (!mail_tool_check_owner(context, error))
        return false;
    if (strlen(draft->body) > MAX_BODY_BYTES)
        return fail(error, "the body can have %d bytes at most; attach a file", MAX_BODY_BYTES);
    if (text_is_set(subject) && (mail_has_controls(subject) || strlen(subject) > MAX_SUBJECT_BYTES))
        return fail(error, "the subject must be one line of at most %d bytes", MAX_SUBJECT_BYTES);
    draft->subject = text_is_set(subject) ? g_strdup(subject) : NULL;
    if (text_is_set(to) && !(draft->to = mail_addresses_parse(to, error)))
        return false;
    if (text_is_set(reply_to) && !read_original(context, reply_to, draft, error))
        return false;
    if (text_is_set(cc) && !read_copies(cc, draft, error))
        return false;
    if (!draft->to || !*draft->to || g_strv_length(draft->to) > MAX_RECIPIENTS)
        return fail(error, "to needs 1 to %d addresses", MAX_RECIPIENTS);
    return (draft->subject || fail(error, "a new mail needs a subject")) &&
           read_attachments(context, json_get(context->arguments, "attach"), draft, error);
}

static void append_line(GString *preview, const char *label, const char *text)
{
    g_autofree char *revealed = text_reveal(text);
    text_append_escaped(preview, "%s: %s\n", label, revealed);
}

/* Fills in what the owner sees, and a hash of all that would be sent. */
static void describe(const MailDraft *draft, Intent *intent)
{
    g_autofree char *to = g_strjoinv(", ", draft->to);
    g_autoptr(GString) preview = g_string_new(NULL);
    g_autoptr(GString) hashes = g_string_new(NULL);
    g_autofree char *cc = draft->cc ? g_strjoinv(", ", draft->cc) : NULL;
    if (cc)
        append_line(preview, "Cc", cc);
    append_line(preview, "Subject", draft->subject);
    for (guint i = 0; draft->attachments && i < draft->attachments->len; i++) {
        const LetterPart *part = draft->attachments->pdata[i];
        size_t size = g_bytes_get_size(part->bytes);
        g_autofree char *hash = text_hash(size ? g_bytes_get_data(part->bytes, NULL) : "", size);
        g_autofree char *amount = g_format_size(size);
        g_autofree char *line = g_strdup_printf("%s (%s)", part->name, amount);
        append_line(preview, "Attached", line);
        g_string_append(hashes, hash);
    }
    g_autofree char *block = tool_preview(draft->body);
    g_string_append_printf(preview, "\n%s", block);
    g_string_append_printf(hashes, "%s\n%s", to, preview->str);
    intent->fingerprint = text_hash(hashes->str, hashes->len);
    intent->preview = text_take(&preview);
    intent->summary =
        g_strconcat(draft->answers ? "send a reply to " : "send a mail to ", to, NULL);
    intent->grant = g_strdup("sending mail");
    intent->target = g_steal_pointer(&to);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_auto(MailDraft) draft = {0};
    if (!read_draft(context, &draft, error))
        return false;
    rating_raise(&intent->rating, RISK_HIGH, "a mail cannot be taken back");
    for (char **address = draft.to; address && *address; address++)
        intent_add_recipient(intent, *address);
    describe(&draft, intent);
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(MailDraft) draft = {0};
    g_auto(Intent) present = {0};
    if (!read_draft(context, &draft, error))
        return false;
    describe(&draft, &present);
    if (!text_is(present.fingerprint, context->intent->fingerprint))
        return fail(error, "it was not sent, because an attachment has just changed");
    g_autoptr(GError) problem = NULL;
    MailOutcome outcome = mail_send(context->settings, context->db, context->turn->id, &draft,
                                    context->zone, &problem);
    if (outcome == MAIL_NOT_SENT)
        return fail(error, "it was not sent: %s", problem->message);
    if (outcome == MAIL_SENT) {
        result->text = g_strdup("Sent.");
        result->receipt = g_strconcat("✉ Sent to ", present.target, NULL);
    } else {
        result->text = g_strconcat(
            "It may or may not have gone; do not send it again: ", problem->message, NULL);
        result->receipt = g_strdup_printf(
            "⚠ The mail to %s may or may not have gone: the server did not confirm it. "
            "I will not send it again by myself.",
            present.target);
    }
    /* A reply's recipients are words of the mail that it answers. */
    if (draft.answers)
        result->taint = g_strdup(MAIL_TAINT);
    return true;
}

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    g_auto(GStrv) addresses = mail_addresses_parse(target, NULL);
    return addresses ? g_strjoinv(", ", addresses) : NULL;
}

static bool knows_address(const ToolContext *context, const char *address)
{
    return mail_tool_check_owner(context, NULL) &&
           mail_has_written_to(context->settings, context->db, address);
}

static const ToolParameter parameters[] = {
    {"to", "string", false, "Addresses; a reply needs none"},
    {"cc", "string"},
    {"subject", "string"},
    {"body", "string", true},
    {"reply_to", "string", false, "A mail's id"},
    {"attach", "array", false, "Paths, attachment ids, or a mail's id to forward it"},
    {0},
};

const Tool send_mail_tool = {
    .name = "send_mail",
    .description = "Send an e-mail as the owner.",
    .parameters = parameters,
    .is_offered = is_offered,
    .effect = EFFECT_MAIL,
    .daily_budget = 20,
    .planner_hint = "to send, answer or forward an e-mail. Target: the address, if the owner or "
                    "contacts.md gives it; else *.",
    .target_parameter = "to",
    .usual_risk = RISK_HIGH,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
    .knows_address = knows_address,
};
