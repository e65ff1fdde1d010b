/* The part of /undo that concerns memory. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* Takes back the facts that a turn saved, forgot or proposed, adding a Markdown list line for each.
 */
void memory_undo_turn(Db *db, const Settings *settings, int64_t turn_id, GString *report);
/* Makes again the changes that it took back. False when some could not be made. */
bool memory_redo_turn(Db *db, const Settings *settings, int64_t turn_id, GString *report);
