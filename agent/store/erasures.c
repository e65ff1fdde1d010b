#include "store/erasures.h"

#include "store/copies.h"
#include "store/inbox.h"
#include "store/search_index.h"
#include "store/sql.h"
#include "store/wal.h"

void erasure_tie_message(Db *db, int64_t call_id, int64_t message_id)
{
    sql_run(db, "INSERT OR IGNORE INTO shown VALUES (?, ?)", SQL(INT(message_id), INT(call_id)));
}

void erasure_tie_turn(Db *db, int64_t call_id, int64_t turn_id)
{
    sql_run(db,
            "INSERT OR IGNORE INTO shown SELECT id, ? FROM messages "
            "WHERE turn_id = ? AND NOT is_ours",
            SQL(INT(call_id), INT(turn_id)));
}

bool erasure_touches_turn(Db *db, int64_t turn_id)
{
    return sql_int(db,
                   "SELECT 1 FROM messages WHERE turn_id = ? "
                   "AND (kind = 'deleted' OR expires_at NOT NULL)",
                   SQL(INT(turn_id)));
}

cJSON *erasures_pending(Db *db)
{
    return sql_json(db,
                    "SELECT message_id, turn_id, created_at AS turn_created_at "
                    "FROM erasures LEFT JOIN turns ON turns.id = turn_id",
                    NULL);
}

static void erase_in_copy(Db *copy, const void *message_ids)
{
    inbox_erase(copy, message_ids);
    search_index_tidy(copy);
}

void erasures_finish(Db *db, const cJSON *erasures)
{
    g_autofree char *rows = json_print(erasures);
    g_autofree char *ids = sql_text(
        db, "SELECT json_group_array(json_extract(value, '$.message_id')) FROM json_each(?)",
        SQL(TEXT(rows)));
    if (!ids || !copies_erase(db, erase_in_copy, ids) || !wal_empty(db))
        return;
    sql_run(db, "DELETE FROM erasures WHERE message_id IN (SELECT value FROM json_each(?))",
            SQL(TEXT(ids)));
}
