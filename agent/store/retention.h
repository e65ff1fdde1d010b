/* Forgets the bulky records of the past. Messages and the audit log's entries stay. */
#pragma once

#include "store/db.h"

/* `before` is where RETENTION_DAYS ends. Holds the write lock only briefly, and returns whether
 * there may be more to do. */
bool retention_prune_some(Db *db, int64_t before, int64_t now);

/* The names in state/media, and the paths in state/outgoing, that a row still needs. */
GStrv retention_files_in_use(Db *db);
/* The send keys of the parts queued before a time for chats that are no longer allowed. */
GStrv retention_stranded_parts(Db *db, int64_t before);
