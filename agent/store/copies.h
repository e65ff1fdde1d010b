/* The last few daily copies of the database, each in a folder of state/copies. */
#pragma once

#include "store/db.h"

#define VARIABLE_DAMAGE "store.damage" /* What the latest verification found, if anything. */

/* Verifies the database and keeps a copy in place of the oldest, unless today has one. False when
 * the database is damaged: the owner is then told, and nothing may be deleted on its word. */
bool copies_keep_daily(Db *db, int64_t now);

/* Erases those messages (see erasures_pending()) in every copy. False if it must be tried again. */
bool copies_erase(Db *db, const cJSON *erasures);

/* The folder of the newest copy that is sound, or NULL. */
char *copies_newest(const char *state_folder);
/* The day, in UTC, on which a copy was made. Borrowed from its folder's name. */
const char *copies_day(const char *folder);

/* Replaces the database by a copy or, for NULL, by an empty one. Nothing may have it open. Returns
 * the folder in which all that was replaced is kept. */
char *copies_put_back(const char *state_folder, const char *copy, int64_t now, GError **error);
