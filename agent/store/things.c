#include "store/things.h"

#include "store/sql.h"

void thing_record(Db *db, const char *kind, const char *key, int64_t turn_id, bool is_new)
{
    /* The turn that carries out an offer has no messages: the request is that of the one before. */
    sql_run(db,
            "INSERT INTO things SELECT ?1, ?2, id, ?3 FROM turns WHERE id <= ?3 "
            "AND chat_id = (SELECT chat_id FROM turns WHERE id = ?3) AND EXISTS ("
            "SELECT 1 FROM messages WHERE turn_id = turns.id AND NOT is_ours) "
            "ORDER BY created_at DESC, id DESC LIMIT 1 ON CONFLICT DO UPDATE "
            "SET used_in_turn = ?3, turn_id = iif(?4, excluded.turn_id, turn_id)",
            SQL(TEXT(kind), TEXT(key), INT(turn_id), INT(is_new)));
}

void thing_rename(Db *db, const char *kind, const char *key, const char *new_key)
{
    /* The old name stays, for when the move is undone. */
    sql_run(db,
            "REPLACE INTO things SELECT kind, ?3, turn_id, used_in_turn FROM things WHERE kind = "
            "?1 AND key = ?2",
            SQL(TEXT(kind), TEXT(key), TEXT(new_key)));
}

cJSON *things_by_request(Db *db, int64_t limit)
{
    return sql_json(db,
                    "SELECT kind, turn_id, json_group_array(key) AS keys FROM things "
                    "WHERE kind NOT IN ('reminder', 'job') OR EXISTS (SELECT 1 FROM reminders "
                    "WHERE id = CAST(key AS INTEGER) AND state = 'pending') "
                    "GROUP BY turn_id, kind ORDER BY max(used_in_turn) DESC LIMIT ?",
                    SQL(INT(limit)));
}
