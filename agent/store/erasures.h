/* The copies that a message leaves elsewhere, so that they can go when it is deleted. */
#pragma once

#include "store/db.h"

/* Erases the call's result when this message, or any of this turn's, is deleted. */
void erasure_tie_message(Db *db, int64_t call_id, int64_t message_id);
void erasure_tie_turn(Db *db, int64_t call_id, int64_t turn_id);

/* Whether a message of the turn has been deleted or is going to disappear. */
bool erasure_touches_turn(Db *db, int64_t turn_id);

/* Messages deleted since the last erasures_finish(): [{message_id, turn_id, turn_created_at}]. */
cJSON *erasures_pending(Db *db);
/* Forgets those, and empties the write-ahead log, which holds earlier copies of their pages.
 * Call it outside any transaction. */
void erasures_finish(Db *db, const cJSON *erasures);
