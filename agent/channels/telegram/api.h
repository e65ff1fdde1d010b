/* Calls to the Telegram Bot API. Safe from any thread. */
#pragma once

#include "base/http.h"
#include "base/settings.h"

#define TELEGRAM_CHANNEL "telegram"
#define TELEGRAM_HAS_WEBHOOK                                                                       \
    "the Telegram bot sends its messages to a webhook; remove that with deleteWebhook, or make "   \
    "another bot with @BotFather"

typedef struct {
    cJSON *body;         /* NULL when no answer came, or none that is JSON. */
    long status;         /* 0 when no answer came. */
    const cJSON *result; /* Within body, after a success. */
    int64_t time;        /* By Telegram's clock; 0 when it does not say. */
    int64_t not_before;  /* After a 429. */
} TelegramAnswer;

void telegram_answer_clear(TelegramAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TelegramAnswer, telegram_answer_clear)

/* request needs no url. Sets error when there is no result: ERROR_UNLINKED if only a person can
 * mend the cause. */
TelegramAnswer telegram_call(const Settings *settings, const char *method, HttpRequest request,
                             GError **error);

GBytes *telegram_download(const Settings *settings, const char *file_id, size_t max_bytes,
                          GCancellable *cancel, GError **error);

/* The part of the token that is no secret. */
int64_t telegram_bot_id(const Settings *settings);
/* A user's or group's id as a chat key. */
char *telegram_key(int64_t id);
/* An id for the store. Telegram numbers messages afresh for each bot and each chat. */
char *telegram_message_id(const Settings *settings, const cJSON *message);
/* NULL for a message outside topics. */
char *telegram_topic_of(const cJSON *message);
