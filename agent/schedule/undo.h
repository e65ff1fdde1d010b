/* The schedule's part of /undo. */
#pragma once

#include "store/db.h"

/* Takes back the reminders and jobs that a turn set, changed or cancelled, and appends a Markdown
 * list line for each. */
void schedule_undo_turn(Db *db, int64_t turn_id, GString *report);
/* Puts back what that took. */
void schedule_redo_turn(Db *db, int64_t turn_id, GString *report);
