#include "store/checkpoints.h"

#include "store/sql.h"

SQL_RECORD(Entry, entry, FIELD(Entry, path), FIELD(Entry, mode), FIELD(Entry, content),
           FIELD(Entry, stamp));
SQL_RECORD(Change, change, FIELD(Change, path), FIELD(Change, old_mode), FIELD(Change, new_mode),
           FIELD(Change, present_mode), FIELD(Change, old_content), FIELD(Change, new_content),
           FIELD(Change, present_content));

GPtrArray *entries_all(Db *db)
{
    return sql_all(db, &entry_record, "SELECT * FROM workspace_entries", NULL);
}

void entry_save(Db *db, const Entry *entry)
{
    if (entry->mode)
        sql_run(db, "REPLACE INTO workspace_entries VALUES (?, ?, ?, ?)",
                SQL(TEXT(entry->path), INT(entry->mode), TEXT(entry->content), TEXT(entry->stamp)));
    else
        sql_run(db, "DELETE FROM workspace_entries WHERE path = ?", SQL(TEXT(entry->path)));
}

int64_t checkpoint_row_open(Db *db, int64_t turn_id, int64_t call_id, int64_t now)
{
    return sql_insert(
        db, "INSERT INTO checkpoints (turn_id, call_id, at, state) VALUES (?, ?, ?, 'open')",
        SQL(INT(turn_id), INT(call_id), INT(now)));
}

int64_t checkpoint_row_left_open(Db *db)
{
    return sql_int(db, "SELECT id FROM checkpoints WHERE state = 'open'", NULL);
}

void checkpoint_row_add_change(Db *db, int64_t id, const Entry *entry)
{
    sql_run(db,
            "INSERT INTO changes SELECT ?1, ?2, ifnull(mode, 0), ifnull(content, ''), ?3, ?4 "
            "FROM (SELECT 1) LEFT JOIN workspace_entries ON path = ?2",
            SQL(INT(id), TEXT(entry->path), INT(entry->mode), TEXT(entry->content)));
}

void checkpoint_row_close(Db *db, int64_t id)
{
    if (!sql_run(db,
                 "UPDATE checkpoints SET state = 'closed' "
                 "WHERE id = ?1 AND EXISTS (SELECT 1 FROM changes WHERE checkpoint_id = ?1)",
                 SQL(INT(id))))
        sql_run(db, "DELETE FROM checkpoints WHERE id = ?", SQL(INT(id)));
}

void checkpoint_row_mark_undone(Db *db, int64_t id)
{
    sql_run(db, "UPDATE checkpoints SET state = 'undone' WHERE id = ?", SQL(INT(id)));
}

int64_t checkpoint_row_latest(Db *db, int64_t turn_id)
{
    return sql_int(db, "SELECT max(id) FROM checkpoints WHERE turn_id = ? AND state <> 'undone'",
                   SQL(INT(turn_id)));
}

void checkpoint_rows_remove_before(Db *db, int64_t before)
{
    sql_run(db, "DELETE FROM checkpoints WHERE at < ?", SQL(INT(before)));
}

GPtrArray *changes_of_checkpoint(Db *db, int64_t id)
{
    return sql_all(db, &change_record,
                   "SELECT changes.*, mode AS present_mode, ifnull(content, '') AS present_content "
                   "FROM changes LEFT JOIN workspace_entries USING (path) "
                   "WHERE checkpoint_id = ? ORDER BY path",
                   SQL(INT(id)));
}

GPtrArray *changes_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(db, &change_record,
                   "SELECT changes.* FROM checkpoints JOIN changes ON checkpoint_id = id "
                   "WHERE turn_id = ? ORDER BY id, path",
                   SQL(INT(turn_id)));
}

bool path_was_written_new(Db *db, int64_t chat_id, const char *path, int64_t since)
{
    return sql_int(db,
                   "SELECT 1 FROM calls JOIN turns ON turns.id = calls.turn_id "
                   "JOIN checkpoints ON checkpoints.turn_id = turns.id AND call_id = calls.id "
                   "JOIN changes ON checkpoint_id = checkpoints.id "
                   "WHERE calls.at >= ? AND chat_id = ? AND path = ? "
                   "AND old_mode = 0 AND checkpoints.state = 'closed'",
                   SQL(INT(since), INT(chat_id), TEXT(path)));
}

char *checkpoint_blobs_in_use(Db *db)
{
    return sql_text(db,
                    "SELECT ifnull(group_concat(content || char(10), ''), '') FROM ("
                    "SELECT content FROM workspace_entries UNION SELECT old_content FROM changes "
                    "UNION SELECT new_content FROM changes) WHERE content GLOB '[0-9a-f]*'",
                    NULL);
}

#define UNDOABLE_TURNS(among)                                                                      \
    "SELECT id FROM turns WHERE state IN ('done', 'failed', 'stopped') "                           \
    "AND id NOT IN undone_turns AND id IN ("                                                       \
    "SELECT turn_id FROM checkpoints WHERE " among " UNION SELECT turn_id FROM calls "             \
    "WHERE is_undoable "                                                                           \
    "AND state = 'done' AND NOT is_guest AND " among ") "

GArray *turns_undoable(Db *db, int64_t limit)
{
    return sql_ints(db, UNDOABLE_TURNS("true") "ORDER BY id DESC LIMIT ?", SQL(INT(limit)));
}

bool turn_is_undoable(Db *db, int64_t turn_id)
{
    return sql_int(db, UNDOABLE_TURNS("turn_id = ?1"), SQL(INT(turn_id))) != 0;
}

void turn_mark_undone(Db *db, int64_t turn_id)
{
    sql_run(db, "REPLACE INTO undone_turns VALUES (?)", SQL(INT(turn_id)));
}
