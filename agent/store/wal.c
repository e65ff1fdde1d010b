#include "store/wal.h"

#include "store/sql.h"

#define CHECKPOINT_FRAMES 1000 /* As SQLite's own. */
#define LOCK_WAIT_MS 100
#define EMPTYING_TRIES 20
#define EMPTYING_PAUSE_US 20000
/* Else the log would stay as large as the largest transaction made it. */
#define USUAL_LIMIT "PRAGMA journal_size_limit = 8388608"

/* Whether all of the log is in the database now. SQLite's own locking modes would not do: they go
 * ahead without the write lock when they cannot get it. */
static bool checkpoint(Db *db)
{
    sqlite3 *guard = NULL;
    int frames = 0, copied = 0;
    bool is_done = sqlite3_open_v2(db->path, &guard, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                   sqlite3_busy_timeout(guard, LOCK_WAIT_MS) == SQLITE_OK &&
                   sqlite3_exec(guard, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK &&
                   sqlite3_wal_checkpoint_v2(db->handle, "main", SQLITE_CHECKPOINT_PASSIVE, &frames,
                                             &copied) == SQLITE_OK;
    sqlite3_close(guard);
    return is_done && copied == frames;
}

static int after_commit(void *data, G_GNUC_UNUSED sqlite3 *handle, G_GNUC_UNUSED const char *name,
                        int frames)
{
    Db *db = data;
    db->log_frames = frames;
    if (frames >= CHECKPOINT_FRAMES)
        checkpoint(db);
    return SQLITE_OK;
}

void wal_manage(Db *db)
{
    sql_script(db, USUAL_LIMIT);
    if (!db->failure)
        sqlite3_wal_hook(db->handle, after_commit, db);
}

/* The first commit after a whole checkpoint starts the log afresh, and cuts it to the limit. */
static bool restart_log(Db *db)
{
    g_autofree char *rewrite_header = g_strdup_printf("PRAGMA application_id = %" G_GINT64_FORMAT,
                                                      sql_int(db, "PRAGMA application_id", NULL));
    db->log_frames = 0;
    sql_script(db, "PRAGMA journal_size_limit = 0");
    sql_script(db, rewrite_header);
    sql_script(db, USUAL_LIMIT);
    return db->log_frames == 1;
}

bool wal_empty(Db *db)
{
    for (int i = 0; i < EMPTYING_TRIES && !db->failure; i++) {
        if (checkpoint(db) && restart_log(db))
            return true;
        g_usleep(EMPTYING_PAUSE_US);
    }
    return false;
}
