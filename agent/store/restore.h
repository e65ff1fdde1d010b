/* A database that has been brought back from a backup or a copy does not know what was done after
 * that was made. So nothing from before the restore is acted on.
 *
 * Services stamp their messages, and this machine's clock may be wrong. The restore therefore gets
 * its date later, from the first service that is reached. */
#pragma once

#include "store/db.h"

#define RESTORE_FATE "sent before a restore"

/* Ends the work that was under way. Open questions stand. */
bool restore_mark(Db *db, GError **error);

bool restore_is_undated(Db *db);
/* Takes the right time, and returns restore_time(). */
int64_t restore_date(Db *db, int64_t now);
/* When the latest dated restore was; 0 without one. */
int64_t restore_time(Db *db);

/* The send keys of the parts that were unsent in the copy, and still are. */
GStrv restore_doubtful_parts(Db *db);
