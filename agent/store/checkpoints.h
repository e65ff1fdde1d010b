/* Which turns can be undone, and which were. */
#pragma once

#include "store/turns.h"

typedef enum {
    RESTORE_UNDO,
    RESTORE_REDO,
} Direction;

/* The ended turns that left something to take back, newest first. chat_ids is a JSON array, or NULL
 * for all chats. */
GArray *turns_undoable_in(Db *db, const char *chat_ids, int64_t limit);
bool turn_is_undoable(Db *db, int64_t turn_id);
bool turn_undo_was_tried(Db *db, int64_t turn_id);
/* "undone" or "partly undone"; NULL while all that it did stands. */
char *turn_undo_state(Db *db, int64_t turn_id);
void turn_record_undo(Db *db, int64_t turn_id, bool took_back_any, bool is_complete);

/* Those of which something was taken back, last undone first. */
GArray *turns_redoable_in(Db *db, const char *chat_ids, int64_t limit);
bool turn_is_redoable(Db *db, int64_t turn_id);
void turn_record_redo(Db *db, int64_t turn_id, bool put_back_any, bool is_complete);

/* The rows that this connection has written. It grows whenever a tool takes something back. */
int64_t undo_progress(Db *db);
