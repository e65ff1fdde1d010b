/* SQLite's WAL-reset race needs a commit beside a checkpoint, so one is tried during each. */
#include "base/file.h"
#include "store/sql.h"
#include "store/variables.h"
#include "store/wal.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    sqlite3 *rival;
    ino_t database;
    int tried, let_in;
} watch;

/* Only a checkpoint writes to the database's own file. */
static ssize_t write_beside_rival(int fd, const void *bytes, size_t length, off_t offset)
{
    struct stat status;
    if (watch.rival && fstat(fd, &status) == 0 && status.st_ino == watch.database) {
        watch.tried++;
        watch.let_in +=
            sqlite3_exec(watch.rival, "BEGIN IMMEDIATE; ROLLBACK", NULL, NULL, NULL) == SQLITE_OK;
    }
    return pwrite(fd, bytes, length, offset);
}

static bool log_holds(const Db *db, const char *text)
{
    g_autofree char *path = g_strconcat(db->path, "-wal", NULL), *bytes = NULL;
    size_t length = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    return memmem(bytes, length, text, strlen(text));
}

static void check_no_writer_beside_a_checkpoint(void)
{
    g_autofree char *folder = g_dir_make_tmp("wal-XXXXXX", NULL);
    Db *db = db_open(folder, NULL);
    struct stat status;
    g_assert_cmpint(stat(db->path, &status), ==, 0);
    watch.database = status.st_ino;
    sqlite3_open(db->path, &watch.rival);
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    system->xSetSystemCall(system, "pwrite", (sqlite3_syscall_ptr)write_beside_rival);
    system->xSetSystemCall(system, "pwrite64", (sqlite3_syscall_ptr)write_beside_rival);

    g_autofree char *large = g_strnfill(5 << 20, 'x');
    variable_set_text(db, "large", large);
    g_assert_cmpint(watch.tried, >, 1000);
    variable_set_text(db, "secret", "heron4417");
    variable_set_text(db, "secret", NULL);
    g_assert_true(log_holds(db, "heron4417"));
    g_assert_true(wal_empty(db));
    g_assert_false(log_holds(db, "heron4417"));
    g_assert_cmpint(watch.let_in, ==, 0);

    /* SQLite's own checkpoint does let the rival in. */
    variable_set_text(db, "small", "x");
    sql_script(db, "PRAGMA wal_checkpoint");
    g_assert_cmpint(watch.let_in, >, 0);

    sqlite3_close(g_steal_pointer(&watch.rival));
    db_close(db);
    file_remove_tree(folder, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wal/no-writer-beside-a-checkpoint", check_no_writer_beside_a_checkpoint);
    return g_test_run();
}
