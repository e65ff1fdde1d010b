/* Chats that are on no allow-list: strangers who wrote, and the account's other groups. */
#pragma once

#include "store/chats.h"

/* Keeps only the latest few hundred, and writes nothing for one seen within the hour. */
void knock_record(Db *db, const char *channel, const char *key, const char *name, bool is_group,
                  int64_t seen_at);
/* An array of Chat without ids, the latest first. The watermark is when it was seen. */
GPtrArray *knocks_list(Db *db);
