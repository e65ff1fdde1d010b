#include "mail/letter.h"

#include "base/text.h"
#include "mail/address.h"

#include <string.h>

#define MAX_DEPTH 20
#define MAX_PARTS 200
#define MAX_HEADER_BYTES 600
/* A shorter plain version is often only "view this in your browser". */
#define MIN_PLAIN_BYTES 200

LetterPart *letter_part_new(const char *name, const char *type, GBytes *bytes)
{
    LetterPart part = {g_strdup(name), g_strdup(type), g_bytes_ref(bytes)};
    return g_memdup2(&part, sizeof part);
}

void letter_part_free(LetterPart *part)
{
    g_free(part->name);
    g_free(part->type);
    g_bytes_unref(part->bytes);
    g_free(part);
}

void letter_free(Letter *letter)
{
    char *texts[] = {letter->from,    letter->to,         letter->cc,
                     letter->subject, letter->message_id, letter->references};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(letter->senders);
    g_strfreev(letter->reply_addresses);
    g_strfreev(letter->recipients);
    g_ptr_array_unref(letter->texts);
    g_ptr_array_unref(letter->attachments);
    g_free(letter);
}

static char *one_line(const char *text)
{
    return text_one_line(text ? text : "", MAX_HEADER_BYTES);
}

static char *people_in(InternetAddressList *list)
{
    g_autofree char *text = internet_address_list_to_string(list, NULL, false);
    return one_line(text);
}

static void add_text(Letter *letter, const char *text, size_t length)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, length);
    g_ptr_array_add(letter->texts, letter_part_new(NULL, "text/plain", bytes));
}

static GBytes *content_of(GMimePart *part)
{
    GByteArray *bytes = g_byte_array_new();
    g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_byte_array(bytes);
    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream), false);
    if (g_mime_part_get_content(part))
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(part), stream);
    return g_byte_array_free_to_bytes(bytes);
}

static bool is_type(GMimeObject *object, const char *type, const char *subtype)
{
    return g_mime_content_type_is_type(g_mime_object_get_content_type(object), type, subtype);
}

static void add_leaf(Letter *letter, GMimeObject *object)
{
    GMimePart *part = GMIME_PART(object);
    const char *file_name = g_mime_part_get_filename(part);
    const char *charset = g_mime_object_get_content_type_parameter(object, "charset");
    g_autofree char *bare =
        g_mime_content_type_get_mime_type(g_mime_object_get_content_type(object));
    g_autofree char *whole = g_strconcat(bare, charset ? "; charset=" : NULL, charset, NULL);
    g_autofree char *type = one_line(whole);
    g_autoptr(GBytes) bytes = content_of(part);
    bool is_text = (is_type(object, "text", "plain") || is_type(object, "text", "html")) &&
                   !file_name && !g_mime_part_is_attachment(part);
    const char *fallback = is_type(object, "text", "calendar") ? "invitation.ics" : "unnamed";
    g_autofree char *name = one_line(text_is_set(file_name) ? file_name : fallback);
    g_ptr_array_add(is_text ? letter->texts : letter->attachments,
                    letter_part_new(is_text ? NULL : name, type, bytes));
}

/* Of the versions of one text: the plain one if it says much, else the richest. */
static GMimeObject *best_version(GMimeMultipart *versions)
{
    GMimeObject *best = NULL;
    for (int i = 0; i < g_mime_multipart_get_count(versions); i++) {
        GMimeObject *version = g_mime_multipart_get_part(versions, i);
        if (GMIME_IS_PART(version) && is_type(version, "text", "plain")) {
            g_autoptr(GBytes) bytes = content_of(GMIME_PART(version));
            if (g_bytes_get_size(bytes) >= MIN_PLAIN_BYTES)
                return version;
        }
        if (is_type(version, "text", "plain") || is_type(version, "text", "html") ||
            GMIME_IS_MULTIPART(version))
            best = version;
    }
    return best;
}

static void add_object(Letter *letter, GMimeObject *object, int depth);

static void add_multipart(Letter *letter, GMimeMultipart *multipart, int depth)
{
    int count = g_mime_multipart_get_count(multipart);
    const char *prologue = g_mime_multipart_get_prologue(multipart);
    if (count == 0) {
        letter->is_malformed = true;
        if (prologue)
            add_text(letter, prologue, strlen(prologue));
    }
    GMimeObject *best = is_type(GMIME_OBJECT(multipart), "multipart", "alternative")
                            ? best_version(multipart)
                            : NULL;
    for (int i = 0; i < count; i++) {
        GMimeObject *child = g_mime_multipart_get_part(multipart, i);
        if (!best || child == best || is_type(child, "text", "calendar"))
            add_object(letter, child, depth + 1);
    }
}

static void add_enclosed(Letter *letter, GMimeMessage *message, int depth)
{
    g_autofree char *from = people_in(g_mime_message_get_from(message));
    g_autofree char *subject = one_line(g_mime_message_get_subject(message));
    g_autofree char *heading = g_strdup_printf("Enclosed mail from %s: %s", from, subject);
    add_text(letter, heading, strlen(heading));
    add_object(letter, g_mime_message_get_mime_part(message), depth + 1);
}

static void add_object(Letter *letter, GMimeObject *object, int depth)
{
    if (depth > MAX_DEPTH || letter->texts->len + letter->attachments->len >= MAX_PARTS)
        letter->is_malformed = true;
    else if (GMIME_IS_MULTIPART(object))
        add_multipart(letter, GMIME_MULTIPART(object), depth);
    else if (GMIME_IS_PART(object))
        add_leaf(letter, object);
    else if (GMIME_IS_MESSAGE_PART(object) && GMIME_MESSAGE_PART(object)->message)
        add_enclosed(letter, GMIME_MESSAGE_PART(object)->message, depth);
}

/* It goes into a reply's headers and into searches, so it is kept only when it is plain. */
static char *if_plain(const char *text)
{
    return text && g_regex_match_simple("^[ -~]{1,4000}\\z", text, G_REGEX_RAW, 0) ? g_strdup(text)
                                                                                   : NULL;
}

static void read_headers(Letter *letter, GMimeMessage *message)
{
    g_autoptr(InternetAddressList) recipients = g_mime_message_get_all_recipients(message);
    InternetAddressList *from = g_mime_message_get_from(message);
    InternetAddressList *reply_to = g_mime_message_get_reply_to(message);
    letter->from = people_in(from);
    letter->to = people_in(g_mime_message_get_to(message));
    letter->cc = people_in(g_mime_message_get_cc(message));
    letter->subject = one_line(g_mime_message_get_subject(message));
    letter->message_id = if_plain(g_mime_message_get_message_id(message));
    g_autofree char *references =
        g_strdup(g_mime_object_get_header(GMIME_OBJECT(message), "References"));
    letter->references = if_plain(references ? g_strdelimit(references, "\t", ' ') : NULL);
    letter->senders = mail_addresses_of(from);
    letter->reply_addresses =
        mail_addresses_of(internet_address_list_length(reply_to) > 0 ? reply_to : from);
    letter->recipients = mail_addresses_of(recipients);
}

Letter *letter_parse(const GString *bytes)
{
    mime_prepare();
    Letter *letter = g_new0(Letter, 1);
    letter->texts = g_ptr_array_new_with_free_func((GDestroyNotify)letter_part_free);
    letter->attachments = g_ptr_array_new_with_free_func((GDestroyNotify)letter_part_free);
    g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_buffer(bytes->str, bytes->len);
    g_autoptr(GMimeParser) parser = g_mime_parser_new_with_stream(stream);
    g_autoptr(GMimeMessage) message = g_mime_parser_construct_message(parser, NULL);
    if (!message) {
        message = g_mime_message_new(false);
        letter->is_malformed = true;
        add_text(letter, bytes->str, bytes->len);
    }
    read_headers(letter, message);
    GMimeObject *content = g_mime_message_get_mime_part(message);
    add_object(letter, content, 0);
    letter->has_attachments =
        letter->attachments->len > 0 || (content && is_type(content, "multipart", "mixed"));
    return letter;
}
