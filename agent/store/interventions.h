/* What an owner did by hand, for the audit log: panic, resume, undo and redo. */
#pragma once

#include "store/db.h"

/* turn_id may be 0. The summary holds nobody's words, as it is never erased. */
void intervention_add(Db *db, const char *kind, const char *summary, int64_t turn_id);
/* [{at, kind, summary, turn_id}], newest first: those after one call and before another. */
cJSON *interventions_between(Db *db, int64_t call_id, int64_t later_call_id);
