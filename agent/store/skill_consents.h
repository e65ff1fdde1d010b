/* Which version of each skill the owner has allowed, and which turns used it. */
#pragma once

#include "store/db.h"

/* The hash of the folder that was allowed, or NULL. */
char *skill_consent_get(Db *db, const char *name);
void skill_consent_give(Db *db, const char *name, const char *hash, bool covers_guests);
/* False when its question did not speak of guests, as in format 1 or when saving the skill. */
bool skill_consent_covers_guests(Db *db, const char *name);
/* Also takes the skill out of any unfinished turn. Returns whether it had been allowed. */
bool skill_consent_revoke(Db *db, const char *name);

/* The outside text that the turn which worded a skill had seen, or NULL. */
char *skill_taint_get(Db *db, const char *name);
void skill_taint_set(Db *db, const char *name, const char *taint);

/* permissions are separated by spaces. */
void skill_use_add(Db *db, int64_t turn_id, const char *name, const char *permissions, int64_t now);
/* The names, and all the permissions, of a turn's skills. NULL when it has used none. */
char *skill_uses_names(Db *db, int64_t turn_id);
char *skill_uses_permissions(Db *db, int64_t turn_id);
/* Whether the skill was used in this turn, or in its chat since a time. */
bool skill_was_used(Db *db, const char *name, int64_t turn_id, int64_t since);
