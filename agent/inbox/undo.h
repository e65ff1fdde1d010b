/* Takes back a turn of the owner's. turns_undoable() lists them, and turn_diff() shows one. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* Takes back its files, memories and reminders, and says in Markdown what was taken back, what was
 * left alone and what cannot be undone. Safe to repeat after a kill. Call outside a transaction. */
char *undo_turn(Db *db, const Settings *settings, int64_t turn_id, GError **error);

/* When it was and what it did, in one line of Markdown. */
char *undo_describe_turn(Db *db, const Settings *settings, int64_t turn_id);
