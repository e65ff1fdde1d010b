#include "mail/draft.h"

#include "base/array.h"
#include "mail/address.h"

#include <string.h>

void mail_draft_clear(MailDraft *draft)
{
    g_strfreev(draft->to);
    g_strfreev(draft->cc);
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

/* Mail programs open an attached mail only if it is not encoded as a whole. */
static GMimeObject *attachment_of(const LetterPart *file)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file->bytes, &size);
    g_autoptr(GMimeMessage) mail = NULL;
    if (size && g_str_has_prefix(file->type, LETTER_TYPE)) {
        g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_buffer(bytes, size);
        g_autoptr(GMimeParser) parser = g_mime_parser_new_with_stream(stream);
        mail = g_mime_parser_construct_message(parser, NULL);
    }
    if (!mail) {
        GMimeObject *part = part_of(bytes, size, file->type, GMIME_CONTENT_ENCODING_BASE64);
        g_mime_part_set_filename(GMIME_PART(part), file->name);
        return part;
    }
    g_mime_object_remove_header(GMIME_OBJECT(mail), "Bcc");
    g_mime_object_encode(GMIME_OBJECT(mail), GMIME_ENCODING_CONSTRAINT_7BIT);
    GMimeObject *part = GMIME_OBJECT(g_mime_message_part_new_with_message("rfc822", mail));
    g_mime_object_set_disposition(part, "attachment");
    g_mime_object_set_content_disposition_parameter(part, "filename", file->name);
    return part;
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
        g_autoptr(GMimeObject) part = attachment_of(file);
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
        g_mime_message_add_mailbox(message,
                                   draft->cc && settings_lists(draft->cc, *address)
                                       ? GMIME_ADDRESS_TYPE_CC
                                       : GMIME_ADDRESS_TYPE_TO,
                                   NULL, *address);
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
