#include "mail/draft.h"

#include "base/array.h"
#include "mail/address.h"

#include <string.h>

void mail_draft_clear(MailDraft *draft)
{
    g_strfreev(draft->to);
    g_free(draft->subject);
    g_clear_pointer(&draft->attachments, g_ptr_array_unref);
    g_free(draft->parent_id);
    g_free(draft->parent_references);
}

void mail_draft_answer(MailDraft *draft, const Settings *settings, int64_t id,
                       const Letter *original)
{
    draft->answers = id;
    draft->parent_id = g_strdup(original->message_id);
    draft->parent_references = g_strdup(original->references);
    /* An answer to one's own mail goes to those who got it. */
    g_autofree char *own = mail_own_address(settings);
    if (!draft->to)
        draft->to = g_strdupv(settings_lists(original->senders, own) ? original->recipients
                                                                     : original->reply_addresses);
    bool is_reply = g_ascii_strncasecmp(original->subject, "re:", 3) == 0;
    if (!draft->subject)
        draft->subject = g_strconcat(is_reply ? "" : "Re: ", original->subject, NULL);
}

static void set_thread(GMimeObject *message, const MailDraft *draft)
{
    g_autofree char *parent = g_strconcat("<", draft->parent_id, ">", NULL);
    g_autofree char *references =
        g_strjoin(" ", draft->parent_references ? draft->parent_references : "", parent, NULL);
    g_mime_object_set_header(message, "In-Reply-To", parent, NULL);
    g_mime_object_set_header(message, "References", references, NULL);
}

static GMimeObject *part_of(const char *bytes, size_t size, const char *media_type,
                            GMimeContentEncoding encoding)
{
    g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_buffer(size ? bytes : "", size);
    g_autoptr(GMimeDataWrapper) content =
        g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_DEFAULT);
    g_autoptr(GMimeContentType) type = g_mime_content_type_parse(NULL, media_type);
    GMimePart *part = g_mime_part_new();
    g_mime_object_set_content_type(GMIME_OBJECT(part), type);
    g_mime_part_set_content(part, content);
    g_mime_part_set_content_encoding(part, encoding);
    return GMIME_OBJECT(part);
}

static GMimeObject *content_of(const MailDraft *draft)
{
    g_autoptr(GMimeObject) text =
        part_of(draft->body, strlen(draft->body), "text/plain; charset=utf-8",
                GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
    if (!draft->attachments || draft->attachments->len == 0)
        return g_steal_pointer(&text);
    GMimeMultipart *mixed = g_mime_multipart_new_with_subtype("mixed");
    g_mime_multipart_add(mixed, text);
    ARRAY_EACH (const LetterPart, file, draft->attachments) {
        g_autoptr(GMimeObject) part =
            part_of(g_bytes_get_data(file->bytes, NULL), g_bytes_get_size(file->bytes), file->type,
                    GMIME_CONTENT_ENCODING_BASE64);
        g_mime_part_set_filename(GMIME_PART(part), file->name);
        g_mime_multipart_add(mixed, part);
    }
    return GMIME_OBJECT(mixed);
}

char *mail_draft_render(const MailDraft *draft, const Settings *settings, const char *message_id,
                        GTimeZone *zone)
{
    mime_prepare();
    g_autoptr(GMimeMessage) message = g_mime_message_new(true);
    g_autoptr(InternetAddressList) from = internet_address_list_parse(NULL, settings->mail_address);
    internet_address_list_append(g_mime_message_get_from(message), from);
    for (char **address = draft->to; *address; address++)
        g_mime_message_add_mailbox(message, GMIME_ADDRESS_TYPE_TO, NULL, *address);
    g_autoptr(GDateTime) now = g_date_time_new_now(zone);
    g_mime_message_set_date(message, now);
    g_mime_message_set_subject(message, draft->subject, "utf-8");
    g_mime_message_set_message_id(message, message_id);
    if (draft->parent_id)
        set_thread(GMIME_OBJECT(message), draft);
    g_autoptr(GMimeObject) content = content_of(draft);
    g_mime_message_set_mime_part(message, content);

    g_autoptr(GMimeFormatOptions) options = g_mime_format_options_new();
    g_mime_format_options_set_newline_format(options, GMIME_NEWLINE_FORMAT_DOS);
    return g_mime_object_to_string(GMIME_OBJECT(message), options);
}
