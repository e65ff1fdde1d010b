/* What we send to Telegram. */
#include "channels/telegram/telegram.h"
#include "store/messages.h"
#include "store/topics.h"

#include <string.h>

#define MAX_PHOTO_BYTES (10 << 20)
#define COURTESY_TIMEOUT_MS (5 * SECOND_MS)

static const char *id_of(const Chat *chat)
{
    return strchr(chat->address ? chat->address : chat->key, ':') + 1;
}

static void add_buttons(cJSON *message, const Outgoing *part)
{
    g_auto(GStrv) choices = g_strsplit(part->choices, " ", -1);
    cJSON *keyboard = cJSON_AddObjectToObject(message, "reply_markup");
    cJSON *row = cJSON_CreateArray();
    cJSON_AddItemToArray(cJSON_AddArrayToObject(keyboard, "inline_keyboard"), row);
    for (char **choice = choices; *choice; choice++) {
        g_autofree char *id = web_api_button_id(part, *choice);
        cJSON *button = json_append_object(row);
        json_add_text(button, "text", *choice);
        json_add_text(button, "callback_data", id);
    }
}

static void add_place(cJSON *request, const Chat *chat, const char *topic)
{
    json_add_text(request, "chat_id", id_of(chat));
    if (topic)
        json_add_int(request, "message_thread_id", g_ascii_strtoll(topic, NULL, 10));
}

static WebAnswer send_text(const Settings *settings, const Chat *chat, const char *topic,
                           const Outgoing *part, GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();
    add_place(message, chat, topic);
    json_add_text(message, "text", web_api_text(part));
    json_add_text(message, "parse_mode", "HTML");
    /* Telegram would fetch the link, and a link can carry data out. */
    cJSON_AddTrueToObject(cJSON_AddObjectToObject(message, "link_preview_options"), "is_disabled");
    if (part->choices)
        add_buttons(message, part);
    return telegram_call(settings, "sendMessage",
                         (HttpRequest){.json = message, .never_repeat = true, .cancel = cancel},
                         error);
}

static WebAnswer send_file(const Settings *settings, const Chat *chat, const char *topic,
                           const Outgoing *part, GBytes *bytes, GCancellable *cancel,
                           GError **error)
{
    HttpPart form[] = {
        {"photo", .bytes = bytes, .filename = part->file_name},
        {"chat_id", id_of(chat)},
        {"caption", part->text},
        {"parse_mode", "HTML"},
        {topic ? "message_thread_id" : NULL, topic},
        {0},
    };
    HttpRequest request = {.parts = form,
                           .timeout_ms = WEB_API_UPLOAD_TIMEOUT_MS,
                           .never_repeat = true,
                           .cancel = cancel};
    if (web_api_photo_type(bytes, MAX_PHOTO_BYTES)) {
        WebAnswer answer = telegram_call(settings, "sendPhoto", request, error);
        if (answer.status != 400) /* As for a picture that is too long or too narrow. */
            return answer;
        web_answer_clear(&answer);
        g_clear_error(error);
    }
    form[0].name = "document";
    return telegram_call(settings, "sendDocument", request, error);
}

static bool has_lost_topic(const WebAnswer *answer)
{
    const char *said = json_text(answer->body, "description");
    return answer->status == 400 && said &&
           (strstr(said, "thread not found") || strstr(said, "TOPIC_"));
}

/* What belongs to a topic that was deleted or closed goes to the general one. */
static WebAnswer send_in(const Settings *settings, const Chat *chat, const char *topic,
                         const Outgoing *part, GBytes *bytes, GCancellable *cancel, GError **error)
{
    WebAnswer answer = bytes ? send_file(settings, chat, topic, part, bytes, cancel, error)
                             : send_text(settings, chat, topic, part, cancel, error);
    if (!topic || !has_lost_topic(&answer))
        return answer;
    web_answer_clear(&answer);
    g_clear_error(error);
    return send_in(settings, chat, NULL, part, bytes, cancel, error);
}

SendResult telegram_send(Channel *self, Db *db, const Chat *chat, const Outgoing *part,
                         SendReceipt *receipt, GCancellable *cancel, GError **error)
{
    const Settings *settings = self->settings;
    g_autoptr(GBytes) bytes = part->file ? file_read(part->file, error) : NULL;
    if (part->file && !bytes)
        return SEND_REFUSED;
    g_autoptr(Message) message = message_get(db, part->message_id);
    if (!db_check(db, error))
        return SEND_RETRY;
    g_autoptr(GError) problem = NULL;
    g_auto(WebAnswer) answer =
        send_in(settings, chat, message ? message->topic : NULL, part, bytes, cancel, &problem);
    if (answer.result) {
        receipt->external_id = telegram_message_id(settings, answer.result);
        receipt->sent_at = json_int(answer.result, "date") * SECOND_MS;
        return SEND_ACKED;
    }
    SendResult result = web_api_result_of(answer.status, problem);
    g_propagate_error(error, g_steal_pointer(&problem));
    receipt->not_before = telegram_not_before(&answer);
    int64_t moved_to = json_int(answer.body, "parameters.migrate_to_chat_id");
    if (moved_to)
        telegram_move_group(db, chat->id, moved_to);
    bool is_refusal = answer.status == 400 || answer.status == 403 || answer.status == 413;
    return is_refusal && !moved_to ? SEND_REFUSED : result;
}

SendResult telegram_tell(const Settings *settings, const char *key, const char *text,
                         GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(WebAnswer) answer = send_text(settings, &(Chat){.key = (char *)key}, NULL,
                                         &(Outgoing){.text = (char *)text}, NULL, &problem);
    if (answer.result)
        return SEND_ACKED;
    SendResult result = web_api_result_of(answer.status, problem);
    g_propagate_error(error, g_steal_pointer(&problem));
    return result;
}

/* For calls whose failure costs nothing. */
static void call_and_forget(const Settings *settings, const char *method, const cJSON *json,
                            GCancellable *cancel)
{
    HttpRequest request = {.json = json, .timeout_ms = COURTESY_TIMEOUT_MS, .cancel = cancel};
    WebAnswer answer = telegram_call(settings, method, request, NULL);
    web_answer_clear(&answer);
}

void telegram_show_typing(Channel *self, Db *db, const Chat *chat, bool is_typing,
                          GCancellable *cancel)
{
    if (!is_typing) /* It ends by itself. */
        return;
    g_autoptr(cJSON) action = cJSON_CreateObject();
    g_autofree char *topic = topic_at_work(db, chat->id);
    add_place(action, chat, topic);
    json_add_text(action, "action", "typing");
    call_and_forget(self->settings, "sendChatAction", action, cancel);
}

void telegram_acknowledge_press(const Settings *settings, const cJSON *press, GCancellable *cancel)
{
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    json_add_text(answer, "callback_query_id", json_text(press, "id"));
    call_and_forget(settings, "answerCallbackQuery", answer, cancel);
    g_autoptr(cJSON) edit = cJSON_CreateObject();
    json_add_int(edit, "chat_id", json_int(press, "message.chat.id"));
    json_add_int(edit, "message_id", json_int(press, "message.message_id"));
    call_and_forget(settings, "editMessageReplyMarkup", edit, cancel);
}
