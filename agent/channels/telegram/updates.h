/* From Telegram's updates to stored messages. */
#pragma once

#include "store/chats.h"

/* The allowed chat that a message, or a reaction, belongs to; NULL for a stranger's. */
Chat *telegram_chat_of(Db *db, const cJSON *message);

/* Safe to repeat. Skips strangers and unknown kinds of update. bot_name is needed for groups. */
void telegram_store_update(Db *db, const Settings *settings, const char *bot_name,
                           const cJSON *update);

/* Follows a group to the id that it got as a supergroup, and tells the owner once. */
void telegram_move_group(Db *db, int64_t chat_id, int64_t new_id);
