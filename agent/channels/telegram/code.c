/* Learns who someone is on Telegram from a code that they send to the bot. */
#include "base/clock.h"
#include "base/text.h"
#include "channels/telegram/telegram.h"

#define PATIENCE_MS (5 * MINUTE_MS)
#define WAIT_S 20

static bool carries_code(const cJSON *message, const char *code)
{
    const char *text = json_text(message, "text");
    g_autofree char *pattern = g_strdup_printf("^\\s*(/start\\s+)?\\Q%s\\E\\W*$", code);
    return text && text_is(json_text(message, "chat.type"), "private") &&
           !json_get(message, "forward_origin") &&
           g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

char *telegram_await_code(const Settings *settings, const char *code, void (*tell)(const char *how),
                          GError **error)
{
    g_auto(WebAnswer) me = telegram_call(settings, "getMe", (HttpRequest){0}, error);
    if (!me.result)
        return NULL;
    g_autofree char *name = text_one_line(json_text(me.result, "username") ?: "", 64);
    g_autofree char *how = g_strdup_printf(
        "On your phone, send %s to @%s, or open https://t.me/%s?start=%s", code, name, name, code);
    tell(how);

    /* What waits for a bot that is already in use must stay for the next run. */
    bool is_in_use = *settings->telegram_allowed_users || *settings->telegram_allowed_groups;
    int64_t offset = 0;
    for (int64_t deadline = clock_deadline(PATIENCE_MS); clock_left_ms(deadline);) {
        g_auto(WebAnswer) batch = telegram_get_updates(settings, offset, WAIT_S, NULL, error);
        if (!batch.result)
            return NULL;
        JSON_EACH (update, batch.result) {
            offset = is_in_use ? 0 : json_int(update, "update_id") + 1;
            if (!carries_code(json_get(update, "message"), code))
                continue;
            WebAnswer confirmed = telegram_get_updates(settings, offset, 0, NULL, NULL);
            web_answer_clear(&confirmed);
            return telegram_key(json_int(update, "message.chat.id"));
        }
        if (is_in_use)
            g_usleep(G_USEC_PER_SEC);
    }
    fail_as(error, ERROR_TIMEOUT, "the code did not arrive within five minutes");
    return NULL;
}
