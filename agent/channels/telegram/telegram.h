/* What the files of the Telegram channel share. */
#pragma once

#include "channels/web_api.h"

#define TELEGRAM_CHANNEL "telegram"
#define TELEGRAM_HAS_WEBHOOK                                                                       \
    "the Telegram bot sends its messages to a webhook; remove that with deleteWebhook, or make "   \
    "another bot with @BotFather"

/* In api.c, and safe from any thread. request needs no url. Sets error when there is no result:
 * ERROR_UNLINKED if only a person can mend the cause. */
WebAnswer telegram_call(const Settings *settings, const char *method, HttpRequest request,
                        GError **error);
/* Confirms the updates before the offset, which Telegram then forgets, and waits for more. */
WebAnswer telegram_get_updates(const Settings *settings, int64_t offset, int wait_s,
                               GCancellable *cancel, GError **error);
/* After a 429, the time before which no call may be made; otherwise 0. */
int64_t telegram_not_before(const WebAnswer *answer);
GBytes *telegram_download(Channel *self, const Chat *chat, const char *file_id, size_t max_bytes,
                          GCancellable *cancel, GError **error);

/* The part of the token that is no secret. */
int64_t telegram_bot_id(const Settings *settings);
/* A user's or group's id as a chat key. */
char *telegram_key(int64_t id);
/* An id for the store. Telegram numbers messages afresh for each bot and each chat. */
char *telegram_message_id(const Settings *settings, const cJSON *message);
/* NULL for a message outside topics. */
char *telegram_topic_of(const cJSON *message);

/* In updates.c. The allowed chat of a message or a reaction; NULL for a stranger's. */
Chat *telegram_chat_of(Db *db, const cJSON *message);
/* Safe to repeat. Skips strangers and unknown kinds of update. bot_name is needed for groups. */
void telegram_store_update(Db *db, const Settings *settings, const char *bot_name,
                           const cJSON *update);
/* Follows a group to the id that it got as a supergroup, and tells the owner once. */
void telegram_move_group(Db *db, int64_t chat_id, int64_t new_id);

/* In send.c, for ChannelOps. */
SendResult telegram_send(Channel *self, Db *db, const Chat *chat, const Outgoing *part,
                         SendReceipt *receipt, GCancellable *cancel, GError **error);
SendResult telegram_tell(const Settings *settings, const char *key, const char *text,
                         GError **error);
void telegram_show_typing(Channel *self, Db *db, const Chat *chat, bool is_typing,
                          GCancellable *cancel);
/* Stops a pressed button's spinner, and takes the buttons away. */
void telegram_acknowledge_press(const Settings *settings, const cJSON *press, GCancellable *cancel);

/* In code.c: ChannelOps.await_code. */
char *telegram_await_code(const Settings *settings, const char *code, void (*tell)(const char *how),
                          GError **error);
