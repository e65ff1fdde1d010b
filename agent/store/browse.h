/* Pages of the store for people to read. Each costs the same however long the history is.
 * Lists are newest first, and take the id to read back from: NEVER for the newest. */
#pragma once

#include "store/db.h"

/* {received, sent, replies, reply_ms, input_tokens, output_tokens} between two times, each of which
 * lies on a quarter of an hour. reply_ms is the sum over the replies. */
cJSON *browse_activity(Db *db, int64_t from, int64_t until);

/* The chats that are allowed or have messages, each with its last one. */
cJSON *browse_chats(Db *db);
/* With each message's fate. */
cJSON *browse_messages(Db *db, int64_t chat_id, int64_t before_id, int64_t limit);
/* The before_id of the page that ends that many messages after this one. */
int64_t browse_page_past(Db *db, int64_t chat_id, int64_t message_id, int64_t count);
/* How many of the chat's messages lie from one id up to another, counting no further than limit. */
int64_t browse_count(Db *db, int64_t chat_id, int64_t from_id, int64_t before_id, int64_t limit);
/* [{media_file, media_type}] if the message has a saved picture that a browser shows; else []. */
cJSON *browse_picture(Db *db, int64_t message_id);

/* The audit log. filter is "all", "effects" or "stopped"; any other gives NULL. */
cJSON *browse_calls(Db *db, const char *filter, int64_t before_id, int64_t limit);
