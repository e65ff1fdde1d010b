#include "store/restore.h"

#include "base/clock.h"
#include "store/sql.h"
#include "store/turns.h"
#include "store/variables.h"

/* The monotonic clock, until the restore has its date. */
#define VARIABLE_UPTIME "restore.uptime"
#define VARIABLE_TIME "restore.time"
#define DOUBT "it was waiting when the backup was made, and may have been sent since"

#define UNFINISHED_TURNS "state IN ('pending', 'running')"
#define UNSENT "state IN ('pending', 'sending')"

bool restore_mark(Db *db, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    variable_set_int(db, VARIABLE_UPTIME, clock_deadline(0));
    sql_run(db,
            "UPDATE messages SET state = 'done', fate = '" RESTORE_FATE "' "
            "WHERE state <> 'done' AND (state IN ('new', 'running', 'queued') OR "
            "turn_id IN (SELECT id FROM turns WHERE " UNFINISHED_TURNS "))",
            NULL);
    g_autoptr(GArray) ids = sql_ints(db, "SELECT id FROM turns WHERE " UNFINISHED_TURNS, NULL);
    for (guint i = 0; i < ids->len; i++)
        turn_move(db, g_array_index(ids, int64_t, i), TURN_UNFINISHED, TURN_STOPPED, clock_now());
    sql_run(db, "UPDATE questions SET held_choice = NULL, answered_at = NULL WHERE answer IS NULL",
            NULL);
    sql_run(db, "UPDATE outbox SET state = 'pending', problem = '" DOUBT "' WHERE " UNSENT, NULL);
    return db_commit(transaction, error);
}

bool restore_is_undated(Db *db)
{
    return variable_int(db, VARIABLE_UPTIME);
}

int64_t restore_date(Db *db, int64_t now)
{
    /* After a sleep or a reboot this is too short, which holds back more, never less. */
    int64_t elapsed_ms = MAX(clock_deadline(0) - variable_int(db, VARIABLE_UPTIME), 0);
    /* Services give a message's time in whole seconds. */
    variable_set_int(db, VARIABLE_TIME, (now - elapsed_ms) / SECOND_MS * SECOND_MS);
    variable_set_int(db, VARIABLE_UPTIME, 0);
    return restore_time(db);
}

int64_t restore_time(Db *db)
{
    return variable_int(db, VARIABLE_TIME);
}

GStrv restore_doubtful_parts(Db *db)
{
    return sql_texts(db, "SELECT send_key FROM outbox WHERE " UNSENT " AND problem = '" DOUBT "'",
                     NULL);
}
