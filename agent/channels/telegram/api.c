/* Calls to the Telegram Bot API. */
#include "base/clock.h"
#include "channels/telegram/telegram.h"

#include <inttypes.h>
#include <string.h>

#define SLACK_MS (20 * SECOND_MS)

static void explain(const WebAnswer *answer, GError **error)
{
    const char *description = json_text(answer->body, "description");
    g_autofree char *reason = web_api_reason(description);
    if (description && (answer->status == 401 || answer->status == 404))
        fail_as(error, ERROR_UNLINKED,
                "Telegram refuses TELEGRAM_BOT_TOKEN; get the bot's token from @BotFather");
    else if (answer->status == 409 && strstr(reason, "webhook"))
        fail_as(error, ERROR_UNLINKED, TELEGRAM_HAS_WEBHOOK);
    else if (answer->status == 409)
        fail(error, "another program is reading this Telegram bot's messages; stop it, or make "
                    "another bot with @BotFather");
    else
        fail(error, "Telegram answered %ld: %s", answer->status, reason);
}

WebAnswer telegram_call(const Settings *settings, const char *method, HttpRequest request,
                        GError **error)
{
    g_autofree char *url = g_strconcat(settings->telegram_api_url, "/bot",
                                       settings->telegram_bot_token, "/", method, NULL);
    request.url = url;
    WebAnswer answer = web_api_call(&request, error);
    if (json_bool(answer.body, "ok"))
        answer.result = json_get(answer.body, "result");
    if (answer.status && !answer.result)
        explain(&answer, error);
    return answer;
}

WebAnswer telegram_get_updates(const Settings *settings, int64_t offset, int wait_s,
                               GCancellable *cancel, GError **error)
{
    static const char *const kinds[] = {"message", "edited_message", "callback_query",
                                        "message_reaction"};
    g_autoptr(cJSON) query = cJSON_CreateObject();
    json_add_int(query, "offset", offset);
    json_add_int(query, "timeout", wait_s);
    cJSON_AddItemToObject(query, "allowed_updates",
                          cJSON_CreateStringArray(kinds, G_N_ELEMENTS(kinds)));
    HttpRequest request = {
        .json = query, .timeout_ms = wait_s * SECOND_MS + SLACK_MS, .cancel = cancel};
    return telegram_call(settings, "getUpdates", request, error);
}

int64_t telegram_not_before(const WebAnswer *answer)
{
    int64_t wait_s = CLAMP(json_int(answer->body, "parameters.retry_after"), 1, DAY_MS / SECOND_MS);
    return answer->status == 429 ? clock_now() + wait_s * SECOND_MS : 0;
}

GBytes *telegram_download(Channel *self, G_GNUC_UNUSED const Chat *chat, const char *file_id,
                          size_t max_bytes, GCancellable *cancel, GError **error)
{
    const Settings *settings = self->settings;
    g_autoptr(cJSON) query = cJSON_CreateObject();
    json_add_text(query, "file_id", file_id);
    g_auto(WebAnswer) file =
        telegram_call(settings, "getFile", (HttpRequest){.json = query, .cancel = cancel}, error);
    if (!file.result)
        return NULL;
    g_autofree char *url =
        g_strconcat(settings->telegram_api_url, "/file/bot", settings->telegram_bot_token, "/",
                    json_text(file.result, "file_path"), NULL);
    return web_api_download(&(HttpRequest){.url = url, .max_bytes = max_bytes, .cancel = cancel},
                            error);
}

int64_t telegram_bot_id(const Settings *settings)
{
    return g_ascii_strtoll(settings->telegram_bot_token, NULL, 10);
}

char *telegram_key(int64_t id)
{
    return g_strdup_printf("telegram:%" PRId64, id);
}

char *telegram_message_id(const Settings *settings, const cJSON *message)
{
    return g_strdup_printf("%" PRId64 ":%" PRId64 ":%" PRId64, telegram_bot_id(settings),
                           json_int(message, "chat.id"), json_int(message, "message_id"));
}

/* Outside topics, a thread is only a chain of replies. */
char *telegram_topic_of(const cJSON *message)
{
    return json_bool(message, "is_topic_message")
               ? g_strdup_printf("%" PRId64, json_int(message, "message_thread_id"))
               : NULL;
}
