/* What happened in some chats, a JSON array of ids, between two times: for the daily briefing. */
#pragma once

#include "store/db.h"

/* How many requests were answered. */
int64_t recap_requests(Db *db, const char *chat_ids, int64_t from, int64_t until);
/* A line for each effect, oldest first: its summary, or only the tool's name if its turn was
 * tainted, so that no line holds untrusted text. */
GStrv recap_actions(Db *db, const char *chat_ids, int64_t from, int64_t until);
