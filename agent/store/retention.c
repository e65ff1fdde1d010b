#include "store/retention.h"

#include "base/clock.h"
#include "store/sql.h"
#include "store/variables.h"

/* Channels know our own messages by these rows when they read back over the last days. */
#define OUTBOX_EXTRA_MS (30 * DAY_MS)
#define FINISHED_REMINDERS_MS (30 * DAY_MS)

#define BATCH "200"

/* Ids rise with time, so each statement walks only the rows that it is about to change. */
#define FIRST_KEPT(table, time)                                                                    \
    "ifnull((SELECT id FROM " table " WHERE id >= ?2 AND (" time " >= ?1 OR id >= ?2 + " BATCH     \
    ") ORDER BY id LIMIT 1), "                                                                     \
    "(SELECT ifnull(max(id), 0) + 1 FROM " table "))"
#define OLDEST(rows) "id IN (SELECT id FROM " rows " ORDER BY id LIMIT " BATCH ")"

bool retention_prune_some(Db *db, int64_t before, int64_t now)
{
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    bool has_more =
        sql_run(db, "DELETE FROM invocations WHERE started_at < ? AND " OLDEST("invocations"),
                SQL(INT(before)));
    has_more |=
        sql_run(
            db,
            "DELETE FROM pieces WHERE id IN (SELECT id FROM pieces WHERE used_at < ? LIMIT " BATCH
            ")",
            SQL(INT(before))) > 0;
    has_more |= sql_run(db,
                        "DELETE FROM outbox WHERE created_at < ? AND " OLDEST(
                            "outbox WHERE state NOT IN ('pending', 'sending')"),
                        SQL(INT(before - OUTBOX_EXTRA_MS))) > 0;
    sql_run(db, "DELETE FROM unmatched WHERE seen_at < ?", SQL(INT(before)));
    sql_run(db, "DELETE FROM event_writes WHERE at < ?", SQL(INT(before)));
    sql_run(db,
            "DELETE FROM reminders WHERE state <> 'pending' "
            "AND max(due_at, ifnull(fired_at, 0)) < ?",
            SQL(INT(now - FINISHED_REMINDERS_MS)));

    int64_t from = variable_int(db, "calls_pruned_to");
    int64_t to = sql_int(db, "SELECT " FIRST_KEPT("calls", "at"), SQL(INT(before), INT(from)));
    sql_run(
        db,
        "UPDATE calls SET result = iif(result IS NULL, NULL, '(no longer kept)'), links = NULL, "
        "arguments = substr(arguments, 1, 500) WHERE id >= ? AND id < ? "
        "AND state NOT IN ('asked', 'approved')",
        SQL(INT(from), INT(to)));
    has_more |= variable_set_int(db, "calls_pruned_to", to);

    from = variable_int(db, "turns_pruned_to");
    to = sql_int(db, "SELECT " FIRST_KEPT("turns", "created_at"), SQL(INT(before), INT(from)));
    sql_run(db,
            "UPDATE turns SET input = '(no longer kept)' "
            "WHERE id >= ? AND id < ? AND input NOT NULL AND ended_at NOT NULL",
            SQL(INT(from), INT(to)));
    has_more |= variable_set_int(db, "turns_pruned_to", to);
    return db_commit(transaction, NULL) && has_more;
}

GStrv retention_files_in_use(Db *db)
{
    return sql_texts(db,
                     "SELECT media_file FROM messages WHERE media_state = 'saved' UNION ALL "
                     "SELECT file FROM outbox WHERE state IN ('pending', 'sending') "
                     "AND file NOT NULL",
                     NULL);
}

GStrv retention_stranded_parts(Db *db, int64_t before)
{
    return sql_texts(
        db,
        "SELECT send_key FROM outbox WHERE state IN ('pending', 'sending') AND created_at < ? "
        "AND chat_id IN (SELECT id FROM chats WHERE allowed_at IS NULL)",
        SQL(INT(before)));
}
