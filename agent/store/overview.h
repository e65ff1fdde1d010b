/* Read-only views for `status`, `why` and their chat commands. Each is a JSON array of rows. */
#pragma once

#include "store/db.h"

/* The allowed chats: channel, key, name, label, is_group, watermark, waiting (messages) and unsent
 * (parts). */
cJSON *overview_chats(Db *db);
/* Parts given up since a time: chat_id, channel, key, name, created_at, problem, and is_past once
 * something later has reached that chat. */
cJSON *overview_refused(Db *db, int64_t since);
/* Each chat's oldest part that has failed and is tried again: chat_id, created_at and problem. */
cJSON *overview_failing_sends(Db *db);
/* The latest received messages of a chat, or of all for 0, oldest first: label, sent_at, kind,
 * text, and a fate in words that covers the reply's delivery. */
cJSON *overview_fates(Db *db, int64_t chat_id, int64_t limit);
/* The latest chats that could not be matched: channel, address, reason and seen_at. */
cJSON *overview_unmatched(Db *db);
