#include "store/restore.h"

#include "base/clock.h"
#include "store/sql.h"
#include "store/variables.h"

#define UNFINISHED_TURNS "state IN ('pending', 'running') AND kind <> 'job'"

/* The triggers of schema_2.9-restore.sql do the rest, also for what is yet to be read again. */
bool restore_mark(Db *db, int64_t now, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    /* Services give a message's time in whole seconds. */
    variable_set_int(db, "restored_at", now / SECOND_MS * SECOND_MS);
    variable_set_int(db, "restore_is_untold", 1);
    sql_run(db,
            "UPDATE messages SET state = 'done', fate = 'sent before a restore' "
            "WHERE state <> 'done' AND (state IN ('new', 'running', 'queued') OR "
            "turn_id IN (SELECT id FROM turns WHERE " UNFINISHED_TURNS "))",
            NULL);
    sql_run(db, "UPDATE turns SET state = 'stopped', ended_at = ? WHERE " UNFINISHED_TURNS,
            SQL(INT(now)));
    return db_commit(transaction, error);
}
