#include "store/snapshot.h"

#include "store/sql.h"

#include <fcntl.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

/* NULL if it fails, which copy_into() reports. */
static sqlite3 *open_empty(const char *path)
{
    g_autoptr(sqlite3) copy = NULL;
    unlink(path);
    bool is_open = sqlite3_open(path, &copy) == SQLITE_OK &&
                   sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL) == SQLITE_OK;
    return is_open ? g_steal_pointer(&copy) : NULL;
}

/* Page by page, because VACUUM INTO may renumber rows that the search index refers to. */
static bool copy_into(Db *db, sqlite3 *copy, const char *path, GError **error)
{
    sqlite3_backup *backup = copy ? sqlite3_backup_init(copy, "main", db->handle, "main") : NULL;
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_CANTOPEN;
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE ||
           fail(error, "cannot copy the database to %s: %s", path, sqlite3_errstr(result));
}

bool snapshot_write(Db *db, const char *path, GError **error)
{
    g_autoptr(sqlite3) copy = open_empty(path);
    return copy_into(db, copy, path, error);
}

Fd snapshot_take_unnamed(Db *db, const char *path, GError **error)
{
    g_autoptr(sqlite3) copy = open_empty(path);
    Fd file = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    if (!copy_into(db, file >= 0 ? copy : NULL, path, error))
        fd_close(&file);
    return file;
}
