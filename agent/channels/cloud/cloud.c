/* The WhatsApp Cloud API channel. Messages come in through the webhook listener, not from here. */
#include "channels/cloud/cloud.h"

#include "base/phone.h"
#include "base/text.h"
#include "channels/reply_period.h"
#include "store/external_ids.h"
#include "store/health.h"
#include "store/restore.h"

#include <string.h>

#define MAX_PHOTO_BYTES (5 * 1000 * 1000)
#define NOT_A_LISTED_RECIPIENT 131030
#define MAX_BUTTONS 3
#define TYPING_TIMEOUT_MS (5 * SECOND_MS)
/* Meta reports each send that it took, so one of unknown outcome waits for that before a repeat. */
#define STATUS_WAIT_MS (30 * SECOND_MS)
#define OFFICE "application/vnd.openxmlformats-officedocument."

/* Meta gives no deadline with these, so the pauses are ours. */
static const struct {
    int64_t code, pause_ms;
} passing_errors[] = {
    {4, 5 * MINUTE_MS},       /* Too many calls by the app, */
    {80007, 5 * MINUTE_MS},   /* by the account, */
    {130429, 10 * SECOND_MS}, /* by the number, */
    {131056, 6 * SECOND_MS},  /* to one person. */
    {2, 0},                   /* The service is down, */
    {131016, 0},
    {131057, MINUTE_MS}, /* or the account is in maintenance. */
};

typedef struct {
    Channel channel;
    GCancellable *refused; /* Cancelled when Meta refuses the token or the number. */
} Cloud;

extern const ChannelOps cloud_channel;

static bool lists(const Settings *settings, GStrv *people, G_GNUC_UNUSED GStrv *groups)
{
    *people = settings->whatsapp_allowed_numbers;
    return settings->whatsapp_token;
}

static const char *list_for(const char *key)
{
    return g_ascii_isalnum(*key) && !strpbrk(key, ":@") ? "WHATSAPP_ALLOWED_NUMBERS" : NULL;
}

static GStrv format(const char *markdown, bool has_attachment)
{
    return web_api_format(markdown, MARKUP_WHATSAPP, has_attachment);
}

static char *describe_number(const Settings *settings, int64_t *clock_lead_ms, GCancellable *cancel,
                             GError **error)
{
    g_auto(WebAnswer) number = graph_call(settings, "?fields=display_phone_number",
                                          (HttpRequest){.cancel = cancel}, error);
    if (clock_lead_ms && number.time)
        *clock_lead_ms = number.time - clock_now();
    const char *shown = json_text(number.body, "display_phone_number");
    return number.result ? text_one_line(shown ? shown : "the number", 100) : NULL;
}

static Channel *open_channel(const Settings *settings, Db *db, GCancellable *cancel, GError **error)
{
    outbox_hold_in_flight(db, CLOUD_CHANNEL, clock_now() + STATUS_WAIT_MS);
    /* An idle run makes no request. */
    g_autoptr(Health) health = health_get(db, CLOUD_CHANNEL);
    bool asks = health->problem || restore_is_undated(db);
    Channel channel = {&cloud_channel, settings, db, .lacks_time = !asks};
    g_autofree char *number =
        asks ? describe_number(settings, &channel.clock_lead_ms, cancel, error) : NULL;
    if (asks && !number)
        return NULL;
    return g_memdup2(&(Cloud){channel, g_cancellable_new()}, sizeof(Cloud));
}

/* There is nothing to fetch, but this is where the loop learns that the channel is down, and a
 * run that stays learns Meta's time. */
static bool receive(Channel *channel, bool wait, GCancellable *cancel, GError **error)
{
    Cloud *self = (Cloud *)channel;
    bool wants_time = wait && channel->lacks_time;
    if (wait && !wants_time) {
        channel_wait(g_cancellable_get_fd(self->refused), -1, clock_deadline(MINUTE_MS), cancel);
        g_cancellable_release_fd(self->refused);
    }
    if (!wants_time && !g_cancellable_is_cancelled(self->refused))
        return true;
    g_cancellable_reset(self->refused);
    channel->lacks_time = false;
    g_autofree char *number =
        describe_number(channel->settings, &channel->clock_lead_ms, cancel, error);
    return number;
}

static cJSON *new_request(void)
{
    cJSON *request = cJSON_CreateObject();
    json_add_text(request, "messaging_product", "whatsapp");
    return request;
}

static cJSON *new_message(const Chat *chat, const Outgoing *part)
{
    cJSON *message = new_request();
    const char *address = chat->address ? chat->address : chat->key;
    /* Without the plus, Meta may put the business's country code in front. */
    g_autofree char *number = g_strconcat("+", address, NULL);
    bool is_number = g_ascii_isdigit(*address);
    json_add_text(message, "recipient_type", "individual");
    json_add_text(message, is_number ? "to" : "recipient", is_number ? number : address);
    json_add_text(message, "biz_opaque_callback_data", part->send_key); /* Statuses repeat it. */
    return message;
}

static cJSON *add_content(cJSON *message, const char *type)
{
    json_add_text(message, "type", type);
    return cJSON_AddObjectToObject(message, type);
}

static void add_text(cJSON *message, const Outgoing *part)
{
    cJSON *text = add_content(message, "text");
    json_add_text(text, "body", part->text);
    cJSON_AddFalseToObject(text, "preview_url");
}

static void add_question(cJSON *message, const Outgoing *part)
{
    cJSON *question = add_content(message, "interactive");
    json_add_text(question, "type", "button");
    json_add_text(cJSON_AddObjectToObject(question, "body"), "text", web_api_text(part));
    cJSON *buttons = cJSON_AddArrayToObject(cJSON_AddObjectToObject(question, "action"), "buttons");
    g_auto(GStrv) choices = g_strsplit(part->choices, " ", -1);
    for (size_t i = 0; choices[i] && i < MAX_BUTTONS; i++) {
        g_autofree char *id = web_api_button_id(part, choices[i]);
        cJSON *reply = add_content(json_append_object(buttons), "reply");
        json_add_text(reply, "id", id);
        json_add_text(reply, "title", choices[i]);
    }
}

/* Meta takes only the types on its list, so any file of text goes as plain text. */
static const char *document_type(const char *name, GBytes *bytes)
{
    static const char *const types[][2] = {
        {".txt", "text/plain"}, /* In UTF-16 these two hold zero bytes. */
        {".csv", "text/plain"},
        {".pdf", "application/pdf"},
        {".docx", OFFICE "wordprocessingml.document"},
        {".xlsx", OFFICE "spreadsheetml.sheet"},
        {".pptx", OFFICE "presentationml.presentation"},
        {".doc", "application/msword"},
        {".xls", "application/vnd.ms-excel"},
        {".ppt", "application/vnd.ms-powerpoint"},
        {".mp3", "audio/mpeg"},
        {".m4a", "audio/mp4"},
        {".ogg", "audio/ogg"},
        {".mp4", "video/mp4"},
    };
    g_autofree char *lower_case = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(lower_case, types[i][0]))
            return types[i][1];
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return memchr(data, 0, size) ? "application/octet-stream" : "text/plain";
}

static WebAnswer upload_into(cJSON *message, const Settings *settings, const Outgoing *part,
                             GBytes *bytes, GCancellable *cancel, GError **error)
{
    const char *photo_type = web_api_photo_type(bytes, MAX_PHOTO_BYTES);
    const char *type = photo_type ? photo_type : document_type(part->file_name, bytes);
    const HttpPart form[] = {
        {"messaging_product", "whatsapp"},
        {"type", type},
        {"file", .bytes = bytes, .filename = part->file_name, .type = type},
        {0},
    };
    HttpRequest request = {
        .parts = form, .timeout_ms = WEB_API_UPLOAD_TIMEOUT_MS, .cancel = cancel};
    WebAnswer answer = graph_call(settings, "/media", request, error);
    cJSON *file = add_content(message, photo_type ? "image" : "document");
    json_add_text(file, "id", json_text(answer.body, "id"));
    json_add_text(file, "caption", *part->text ? part->text : NULL);
    json_add_text(file, "filename", photo_type ? NULL : part->file_name);
    return answer;
}

static SendResult judge_failure(Cloud *self, Db *db, const Chat *chat, const WebAnswer *answer,
                                const GError *problem, SendReceipt *receipt)
{
    if (error_is(problem, ERROR_UNLINKED)) {
        g_cancellable_cancel(self->refused);
        return SEND_RETRY;
    }
    if (graph_code(answer) == GRAPH_WINDOW_CLOSED) {
        reply_period_close(db, chat->id, chat->watermark);
        return SEND_RETRY;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(passing_errors); i++) {
        if (graph_code(answer) == passing_errors[i].code) {
            receipt->not_before = clock_now() + passing_errors[i].pause_ms;
            return SEND_RETRY;
        }
    }
    bool is_refusal = answer->status / 100 == 4 && answer->status != 429 &&
                      (graph_code(answer) || answer->status == 413);
    return is_refusal ? SEND_REFUSED : web_api_result_of(answer->status, problem);
}

/* A test number writes only to the numbers on its list, where Mexico's and Argentina's stand in
 * another form than the one that they write from. */
static WebAnswer post(const Settings *settings, const Chat *chat, cJSON *message,
                      GCancellable *cancel, GError **error)
{
    HttpRequest request = {.json = message, .never_repeat = true, .cancel = cancel};
    WebAnswer answer = graph_call(settings, "/messages", request, error);
    const char *tried = json_text(message, "to");
    g_auto(GStrv) forms = phone_forms(chat->key);
    if (graph_code(&answer) != NOT_A_LISTED_RECIPIENT || !tried || !forms[1])
        return answer;
    g_autofree char *other = g_strconcat("+", forms[text_is(tried + 1, forms[0])], NULL);
    cJSON_ReplaceItemInObject(message, "to", cJSON_CreateString(other));
    web_answer_clear(&answer);
    g_clear_error(error);
    return graph_call(settings, "/messages", request, error);
}

/* error must not be NULL. */
static SendResult send_part(Channel *channel, Db *db, const Chat *chat, const Outgoing *part,
                            SendReceipt *receipt, GCancellable *cancel, GError **error)
{
    Cloud *self = (Cloud *)channel;
    g_autoptr(cJSON) message = new_message(chat, part);
    if (part->file) {
        g_autoptr(GBytes) bytes = file_read(part->file, error);
        if (!bytes)
            return SEND_REFUSED;
        g_auto(WebAnswer) upload =
            upload_into(message, channel->settings, part, bytes, cancel, error);
        if (!upload.result) {
            /* Nobody sees an upload, so one of unknown outcome is just repeated. */
            SendResult result = judge_failure(self, db, chat, &upload, *error, receipt);
            return result == SEND_UNKNOWN ? SEND_RETRY : result;
        }
    } else if (part->choices) {
        add_question(message, part);
    } else {
        add_text(message, part);
    }
    g_auto(WebAnswer) answer = post(channel->settings, chat, message, cancel, error);
    if (!answer.result) {
        SendResult result = judge_failure(self, db, chat, &answer, *error, receipt);
        if (result == SEND_UNKNOWN)
            receipt->not_before = clock_now() + STATUS_WAIT_MS;
        return result;
    }
    receipt->external_id = g_strdup(json_text(json_first(json_get(answer.body, "messages")), "id"));
    receipt->sent_at = answer.time;
    return SEND_ACKED;
}

/* Meta shows typing only together with a read receipt, and ends it with the reply. */
static void show_typing(Channel *channel, Db *db, const Chat *chat, bool is_typing,
                        GCancellable *cancel)
{
    const Settings *settings = channel->settings;
    g_autofree char *id =
        is_typing && reply_period_is_open(db, chat) ? external_last_received(db, chat->id) : NULL;
    if (!id)
        return;
    g_autoptr(cJSON) receipt = new_request();
    json_add_text(receipt, "status", "read");
    json_add_text(receipt, "message_id", id);
    json_add_text(cJSON_AddObjectToObject(receipt, "typing_indicator"), "type", "text");
    HttpRequest request = {.json = receipt, .timeout_ms = TYPING_TIMEOUT_MS, .cancel = cancel};
    WebAnswer answer = graph_call(settings, "/messages", request, NULL);
    web_answer_clear(&answer);
}

static void close_channel(Channel *channel)
{
    g_object_unref(((Cloud *)channel)->refused);
    g_free(channel);
}

static bool can_listen(const Settings *settings, GError **error)
{
    if (!settings->whatsapp_app_secret)
        return fail_as(error, ERROR_USAGE,
                       "WHATSAPP_APP_SECRET is empty, so webhooks cannot be verified; copy it from "
                       "the Meta app's basic settings");
    if (!settings->whatsapp_verify_token)
        return fail_as(error, ERROR_USAGE,
                       "WHATSAPP_VERIFY_TOKEN is empty; choose any text, and give Meta the same "
                       "when you register the webhook");
    return true;
}

static char *check(const Settings *settings, Db *db, GError **error)
{
    g_autofree char *number =
        can_listen(settings, error) ? describe_number(settings, NULL, NULL, error) : NULL;
    if (!number)
        return NULL;
    if (!*settings->whatsapp_allowed_numbers) {
        fail(error, "nobody may write to %s; put your number in WHATSAPP_ALLOWED_NUMBERS", number);
        return NULL;
    }
    if (!graph_check_subscription(settings, error))
        return NULL;
    g_autoptr(GPtrArray) chats = chats_allowed(db, CLOUD_CHANNEL);
    if (chats->len && ((const Chat *)chats->pdata[0])->watermark)
        return g_steal_pointer(&number);
    return g_strdup_printf("%s; no message has arrived yet: run `cronclaw serve`, and point Meta's "
                           "webhook at a public HTTPS address that leads to port %d",
                           number, settings->webhook_port);
}

const ChannelOps cloud_channel = {
    .name = CLOUD_CHANNEL,
    .title = "WhatsApp",
    .lists = lists,
    .format = format,
    .pause_ms = SECOND_MS,
    .reply_period_ms = DAY_MS,
    .keeps_ms = 7 * DAY_MS,
    .max_picture_bytes = MAX_PHOTO_BYTES,
    .is_cheap_to_open = true,
    .open = open_channel,
    .receive = receive,
    .send = send_part,
    .show_typing = show_typing,
    .download = graph_download,
    .close = close_channel,
    .check = check,
    .list_for = list_for,
    .can_listen = can_listen,
    .store_webhook = cloud_api_store,
};
