#include "channels/telegram/api.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "channels/web_api.h"

#include <inttypes.h>
#include <string.h>

void telegram_answer_clear(TelegramAnswer *answer)
{
    cJSON_Delete(answer->body);
}

static void explain(const TelegramAnswer *answer, GError **error)
{
    const char *description = json_text(answer->body, "description");
    /* A proxy's page of errors may quote the address, and with it the token. */
    g_autofree char *redacted = secret_redact(description ? description : "no reason given");
    g_autofree char *reason = text_one_line(redacted, 300);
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

TelegramAnswer telegram_call(const Settings *settings, const char *method, HttpRequest request,
                             GError **error)
{
    g_autofree char *url = g_strconcat(settings->telegram_api_url, "/bot",
                                       settings->telegram_bot_token, "/", method, NULL);
    request.url = url;
    g_autoptr(HttpResponse) response = http_send(&request, error);
    if (!response)
        return (TelegramAnswer){0};
    TelegramAnswer answer = {json_parse(response->body->str, (gssize)response->body->len, NULL),
                             response->status};
    answer.time = web_api_time_of(response);
    if (json_bool(answer.body, "ok"))
        answer.result = json_get(answer.body, "result");
    if (!answer.result)
        explain(&answer, error);
    int64_t wait_s = json_int(answer.body, "parameters.retry_after");
    if (answer.status == 429)
        answer.not_before = clock_now() + CLAMP(wait_s, 1, DAY_MS / SECOND_MS) * SECOND_MS;
    return answer;
}

GBytes *telegram_download(const Settings *settings, const char *file_id, size_t max_bytes,
                          GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) query = cJSON_CreateObject();
    json_add_text(query, "file_id", file_id);
    g_auto(TelegramAnswer) file =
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
