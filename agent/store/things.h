/* The owner's things: files, reminders, jobs and events that were made or confirmed for a request.
 * The planner knows them by that request's words, since their own names may be anyone's. */
#pragma once

#include "base/json.h"
#include "store/db.h"

/* A new one belongs to this turn's request, and one that was there before keeps its first. */
void thing_record(Db *db, const char *kind, const char *key, int64_t turn_id, bool is_new);
void thing_rename(Db *db, const char *kind, const char *key, const char *new_key);

/* [{kind, turn_id, keys: a JSON array}], a row for each kind that a request made;
 * the last used first. */
cJSON *things_by_request(Db *db, int64_t limit);
