/* The last few daily copies of the database, each in a folder of state/copies. */
#pragma once

#include "store/db.h"

/* Verifies the database and keeps a copy in place of the oldest, unless today has one. False when
 * the database is damaged: the owner is then told, and nothing may be deleted on its word. */
bool copies_keep_daily(Db *db, int64_t now);

/* Makes an erasure in every copy too, and removes a copy in which that fails. False when it must
 * be tried again, as while a copy is being made. */
bool copies_erase(Db *db, void (*erase)(Db *copy, const void *data), const void *data);

/* The folder of the newest copy that is sound, or NULL. */
char *copies_newest(const char *state_folder);
/* The day, in UTC, on which a copy was made. Borrowed from its folder's name. */
const char *copies_day(const char *folder);

/* Replaces the database by a copy or, for NULL, by an empty one. Nothing may have it open. Returns
 * the folder in which all that was replaced is kept. */
char *copies_put_back(const char *state_folder, const char *copy, GError **error);
