/* Takes back a turn of the owner's. turn_diff() shows one. */
#pragma once

#include "base/settings.h"
#include "store/checkpoints.h"

/* The turns that have something to take back, as turns_undoable_in() gives them. */
GArray *undo_list_turns(Db *db, const char *chat_ids, guint limit);

/* Takes back its files, memories, reminders and so on, or puts back what that took. Says in
 * Markdown what went back, what was left alone and what cannot be undone. *is_stuck tells that all
 * was left for another try. Safe to repeat after a kill. Call outside a transaction. */
char *undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                bool *is_stuck, GError **error);

/* When it was and what it did, in one line of Markdown. */
char *undo_describe_turn(Db *db, const Settings *settings, int64_t turn_id);
/* The same with what changed, which tells one edit of a list from the next. */
char *undo_describe_receipts(Db *db, const Settings *settings, int64_t turn_id);
