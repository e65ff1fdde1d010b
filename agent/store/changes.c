#include "store/changes.h"

#include "store/sql.h"

#include <string.h>
#include <sys/stat.h>

SQL_RECORD(Change, change, FIELD(Change, path), FIELD(Change, old_mode), FIELD(Change, new_mode),
           FIELD(Change, old_content), FIELD(Change, new_content), FIELD(Change, old_stamp),
           FIELD(Change, source), FIELD(Change, moved_to), FIELD(Change, problem),
           FIELD(Change, old_time), FIELD(Change, new_time));

GPtrArray *changes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp((*(Change *const *)left)->path, (*(Change *const *)right)->path);
}

void changes_sort(GPtrArray *changes)
{
    g_ptr_array_sort(changes, compare_paths);
}

void changes_find_moves(const GPtrArray *changes)
{
    g_autoptr(GHashTable) arrivals =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
    ARRAY_EACH (const Change, change, changes) {
        if (change->old_mode || S_ISDIR(change->new_mode))
            continue;
        if (!g_hash_table_contains(arrivals, change->new_content))
            g_hash_table_insert(arrivals, change->new_content, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(arrivals, change->new_content), change->path);
    }
    ARRAY_EACH (Change, change, changes) {
        GQueue *paths =
            change->new_mode ? NULL : g_hash_table_lookup(arrivals, change->old_content);
        change->moved_to = paths ? g_strdup(g_queue_pop_head(paths)) : NULL;
    }
}

void changes_record(Db *db, int64_t turn_id, int64_t call_id, int64_t now, const GPtrArray *changes)
{
    int64_t id = sql_insert(db, "INSERT INTO checkpoints (turn_id, call_id, at) VALUES (?, ?, ?)",
                            SQL(INT(turn_id), INT(call_id), INT(now)));
    ARRAY_EACH (const Change, change, changes)
        sql_run(db,
                "INSERT INTO changes (checkpoint_id, path, old_mode, old_content, new_mode, "
                "new_content, old_time, new_time) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                SQL(INT(id), TEXT(change->path), INT(change->old_mode), TEXT(change->old_content),
                    INT(change->new_mode), TEXT(change->new_content), INT(change->old_time),
                    INT(change->new_time)));
}

void changes_remove_before(Db *db, int64_t before)
{
    sql_run(db, "DELETE FROM checkpoints WHERE at < ?", SQL(INT(before)));
}

char *changes_blobs_in_use(Db *db)
{
    return sql_text(db,
                    "SELECT ifnull(group_concat(content || char(10), ''), '') FROM ("
                    "SELECT old_content AS content FROM changes "
                    "UNION SELECT new_content FROM changes) WHERE content GLOB '[0-9a-f]*'",
                    NULL);
}

GArray *checkpoints_of_turn(Db *db, int64_t turn_id)
{
    return sql_ints(db, "SELECT id FROM checkpoints WHERE turn_id = ? ORDER BY id",
                    SQL(INT(turn_id)));
}

GPtrArray *changes_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(db, &change_record,
                   "SELECT changes.* FROM checkpoints JOIN changes ON checkpoint_id = id "
                   "WHERE turn_id = ? ORDER BY id, path",
                   SQL(INT(turn_id)));
}

GPtrArray *changes_to_undo(Db *db, int64_t checkpoint_id)
{
    return sql_all(db, &change_record,
                   "SELECT path, new_mode AS old_mode, new_content AS old_content, "
                   "old_mode AS new_mode, old_content AS new_content, old_time AS new_time "
                   "FROM changes "
                   "WHERE checkpoint_id = ? AND NOT is_undone ORDER BY path",
                   SQL(INT(checkpoint_id)));
}

GPtrArray *changes_to_redo(Db *db, int64_t checkpoint_id)
{
    return sql_all(db, &change_record,
                   "SELECT * FROM changes WHERE checkpoint_id = ? AND is_undone ORDER BY path",
                   SQL(INT(checkpoint_id)));
}

void change_mark_undone(Db *db, int64_t checkpoint_id, const Change *change, bool is_undone)
{
    sql_run(db, "UPDATE changes SET is_undone = ? WHERE checkpoint_id = ? AND path = ?",
            SQL(INT(is_undone), INT(checkpoint_id), TEXT(change->path)));
}

int64_t changes_count_of_turn(Db *db, int64_t turn_id, bool are_undone)
{
    return sql_int(db,
                   "SELECT count(*) FROM checkpoints JOIN changes ON checkpoint_id = id "
                   "WHERE turn_id = ? AND is_undone = ?",
                   SQL(INT(turn_id), INT(are_undone)));
}

GPtrArray *pending_changes(Db *db)
{
    return sql_all(db, &change_record, "SELECT * FROM pending_changes ORDER BY path", NULL);
}

bool pending_changes_exist(Db *db)
{
    return sql_int(db, "SELECT 1 FROM pending_changes LIMIT 1", NULL);
}

void pending_changes_add(Db *db, const GPtrArray *changes)
{
    ARRAY_EACH (const Change, change, changes)
        sql_run(db, "INSERT INTO pending_changes VALUES (?, ?, ?, ?, ?, ?)",
                SQL(TEXT(change->path), INT(change->old_mode), TEXT(change->old_stamp),
                    INT(change->new_mode), TEXT(change->source), INT(change->new_time)));
}

void pending_changes_clear(Db *db)
{
    sql_run(db, "DELETE FROM pending_changes", NULL);
}

bool call_is_of_open_turn(Db *db, int64_t call_id)
{
    return sql_int(db,
                   "SELECT 1 FROM calls JOIN turns ON turns.id = turn_id "
                   "WHERE calls.id = ? AND turns.state IN ('pending', 'running', 'waiting')",
                   SQL(INT(call_id)));
}
