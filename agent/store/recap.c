#include "store/recap.h"

#include "store/sql.h"

int64_t recap_requests(Db *db, const char *chat_ids, int64_t from, int64_t until)
{
    return sql_int(db,
                   "SELECT count(*) FROM turns WHERE chat_id IN (SELECT value FROM json_each(?)) "
                   "AND created_at >= ? "
                   "AND created_at < ? AND kind <> 'job' AND state = 'done'",
                   SQL(TEXT(chat_ids), INT(from), INT(until)));
}

GStrv recap_actions(Db *db, const char *chat_ids, int64_t from, int64_t until)
{
    return sql_texts(db,
                     "SELECT iif(turn_taint IS NULL, summary, tool) AS line FROM calls "
                     "WHERE at >= ? AND at < ? AND is_effect AND NOT is_guest AND state = 'done' "
                     "AND (SELECT chat_id FROM turns WHERE id = turn_id) "
                     "IN (SELECT value FROM json_each(?)) "
                     "GROUP BY line ORDER BY min(id)",
                     SQL(INT(from), INT(until), TEXT(chat_ids)));
}
