#include "store/checkpoints.h"

#include "store/sql.h"

#define UNDOABLE_TURNS(among)                                                                      \
    "SELECT id FROM turns WHERE state IN ('done', 'failed', 'stopped') "                           \
    "AND id NOT IN undone_turns AND id IN ("                                                       \
    "SELECT turn_id FROM checkpoints WHERE " among " UNION SELECT turn_id FROM calls "             \
    "WHERE is_undoable "                                                                           \
    "AND state = 'done' AND NOT is_guest AND " among ") "

#define IN_CHATS "(?2 IS NULL OR chat_id IN (SELECT value FROM json_each(?2)))"

GArray *turns_undoable_in(Db *db, const char *chat_ids, int64_t limit)
{
    return sql_ints(db, UNDOABLE_TURNS("true") "AND " IN_CHATS " ORDER BY id DESC LIMIT ?1",
                    SQL(INT(limit), TEXT(chat_ids)));
}

bool turn_is_undoable(Db *db, int64_t turn_id)
{
    return sql_int(db, UNDOABLE_TURNS("turn_id = ?1"), SQL(INT(turn_id))) != 0;
}

bool turn_undo_was_tried(Db *db, int64_t turn_id)
{
    return sql_int(db, "SELECT 1 FROM undo_tries WHERE turn_id = ?", SQL(INT(turn_id)));
}

char *turn_undo_state(Db *db, int64_t turn_id)
{
    return sql_text(db,
                    "SELECT iif(turn_id IN undone_turns, 'undone', 'partly undone') "
                    "FROM undo_tries WHERE turn_id = ? AND position <> 0",
                    SQL(INT(turn_id)));
}

void turn_record_undo(Db *db, int64_t turn_id, bool took_back_any, bool is_complete)
{
    sql_run(db,
            "INSERT INTO undo_tries SELECT ?1, ?2 * (ifnull(max(position), 0) + 1) FROM undo_tries "
            "WHERE position > 0 ON CONFLICT DO UPDATE SET position = excluded.position WHERE ?2",
            SQL(INT(turn_id), INT(took_back_any)));
    if (is_complete)
        sql_run(db, "REPLACE INTO undone_turns VALUES (?)", SQL(INT(turn_id)));
}

void turn_record_redo(Db *db, int64_t turn_id, bool put_back_any, bool is_complete)
{
    if (put_back_any)
        sql_run(db, "DELETE FROM undone_turns WHERE turn_id = ?", SQL(INT(turn_id)));
    /* What is left can be tried again by its number, and does not stand in the way of others. */
    sql_run(db,
            is_complete ? "DELETE FROM undo_tries WHERE turn_id = ?"
                        : "UPDATE undo_tries SET position = -1 WHERE turn_id = ?",
            SQL(INT(turn_id)));
}

GArray *turns_redoable_in(Db *db, const char *chat_ids, int64_t limit)
{
    return sql_ints(db,
                    "SELECT turn_id FROM undo_tries JOIN turns ON id = turn_id "
                    "WHERE position > 0 AND " IN_CHATS " ORDER BY position DESC LIMIT ?1",
                    SQL(INT(limit), TEXT(chat_ids)));
}

bool turn_is_redoable(Db *db, int64_t turn_id)
{
    return sql_int(db, "SELECT position <> 0 FROM undo_tries WHERE turn_id = ?", SQL(INT(turn_id)));
}

int64_t undo_progress(Db *db)
{
    return sql_int(db, "SELECT total_changes()", NULL);
}
