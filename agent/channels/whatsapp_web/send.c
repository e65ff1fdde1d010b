/* Sends one part of a reply through WhatsApp Web. */
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "channels/whatsapp_web/client.h"

#define TEXT_ACK_MS (20 * SECOND_MS)
#define FILE_ACK_MS (3 * MINUTE_MS)
#define ANSWER_MARGIN_MS (10 * SECOND_MS)
#define CLOCK_SLACK_MS MINUTE_MS

/* A quote, a list or a code block only works at the start of a line. */
static char *with_mark(const char *text)
{
    if (!*text)
        return g_strdup(WHATSAPP_MARK);
    bool starts_block = g_regex_match_simple("^(> |[-*•] |\\d+\\. |```)", text, 0, 0);
    return g_strconcat(WHATSAPP_MARK, starts_block ? "\n" : " ", text, NULL);
}

static bool add_file(cJSON *request, const Outgoing *part, GError **error)
{
    g_autoptr(GBytes) contents = file_read(part->file, error);
    if (!contents)
        return false;
    size_t size = 0;
    const guchar *bytes = g_bytes_get_data(contents, &size);
    g_autofree char *guess = g_content_type_guess(part->file_name, bytes, size, NULL);
    g_autofree char *type = g_content_type_get_mime_type(guess);
    const char *image_type = file_image_type(contents);
    g_autofree char *base64 = g_base64_encode(bytes, size);
    cJSON *file = cJSON_AddObjectToObject(request, "file");
    json_add_text(file, "base64", base64);
    json_add_text(file, "name", part->file_name);
    json_add_text(file, "type", image_type ? image_type : type);
    return true;
}

static int64_t ack_wait_ms(const Outgoing *part)
{
    return part->file ? FILE_ACK_MS : TEXT_ACK_MS;
}

static cJSON *new_request(const WhatsAppWeb *web, const Chat *chat, const Outgoing *part)
{
    g_auto(GStrv) forms = whatsapp_web_forms(chat);
    g_autofree char *text = web->is_own_number ? with_mark(part->text) : g_strdup(part->text);
    cJSON *request = cJSON_CreateObject();
    cJSON_AddItemToObject(
        request, "forms",
        cJSON_CreateStringArray((const char *const *)forms, (int)g_strv_length(forms)));
    json_add_text(request, "address", chat->address);
    json_add_text(request, "id", part->send_key);
    json_add_text(request, "text", text);
    json_add_int(request, "waitMs", ack_wait_ms(part));
    json_add_int(request, "ageMs", MAX(clock_now() - part->created_at, 0) + CLOCK_SLACK_MS);
    cJSON_AddArrayToObject(request, "claimed");
    return request;
}

/* The same file can be sent twice on purpose, and the page cannot tell the two apart. */
static bool belongs_to_another(Db *db, const Outgoing *part, const char *id)
{
    g_autoptr(Outgoing) owner = part->file && id ? outbox_find(db, id) : NULL;
    return owner && owner->id != part->id;
}

static SendResult take_outcome(const cJSON *outcome, const Outgoing *part, SendReceipt *receipt,
                               GError **error)
{
    const char *result = json_text(outcome, "result");
    if (text_is(result, "acked")) {
        receipt->external_id = part->file ? g_strdup(json_text(outcome, "id")) : NULL;
        receipt->sent_at = json_int(outcome, "t") * SECOND_MS;
        return SEND_ACKED;
    }
    fail(error, "%s", json_text(outcome, "problem"));
    if (text_is(result, "refused"))
        return SEND_REFUSED;
    return text_is(result, "retry") ? SEND_RETRY : SEND_UNKNOWN;
}

SendResult whatsapp_web_send(Channel *self, Db *db, const Chat *chat, const Outgoing *part,
                             SendReceipt *receipt, GCancellable *cancel, GError **error)
{
    WhatsAppWeb *web = (WhatsAppWeb *)self;
    g_autoptr(cJSON) request = new_request(web, chat, part);
    if (part->file && !add_file(request, part, error))
        return SEND_REFUSED;
    g_autofree char *number = whatsapp_web_connect(web, cancel, error);
    if (!number)
        return SEND_RETRY;
    for (;;) {
        g_autoptr(cJSON) outcome = whatsapp_web_call(
            web, "send", request, ack_wait_ms(part) + ANSWER_MARGIN_MS, cancel, error);
        if (!outcome)
            return SEND_UNKNOWN;
        const char *id = json_text(outcome, "id");
        if (!belongs_to_another(db, part, id))
            return db_check(db, error) ? take_outcome(outcome, part, receipt, error) : SEND_UNKNOWN;
        cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(request, "claimed"),
                             cJSON_CreateString(id));
    }
}
