/* The real store, over formats made up for the test: embedded_joined() here replaces the program's.
 */
#include "base/embedded.h"
#include "base/file.h"
#include "store/sql.h"

#include <string.h>

static const char *scripts[] = {
    "CREATE TABLE pets (name TEXT); INSERT INTO pets VALUES ('Bolt')",
    "ALTER TABLE pets ADD COLUMN legs INTEGER DEFAULT 4",
    "UPDATE pets SET legs = legs - 1",
    "DELETE FROM pets; DROP TABLE missing",
};
static size_t newest_format;

char *embedded_joined(const char *path)
{
    size_t format = g_ascii_strtoull(strpbrk(path, "0123456789"), NULL, 10);
    return format >= 1 && format <= newest_format ? g_strdup(scripts[format - 1]) : NULL;
}

typedef struct {
    char *folder;
} Fixture;

static Db *open_as_version(const Fixture *fixture, size_t format, GError **error)
{
    newest_format = format;
    return db_open(fixture->folder, error);
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    fixture->folder = g_dir_make_tmp("cronclaw-XXXXXX", NULL);
    db_close(open_as_version(fixture, 1, NULL));
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    file_remove_tree(fixture->folder, NULL);
    g_free(fixture->folder);
}

static void each_step_runs_once_in_order(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    for (int run = 0; run < 2; run++) {
        g_autoptr(Db) db = open_as_version(fixture, 3, NULL);
        g_assert_cmpint(sql_int(db, "PRAGMA user_version", NULL), ==, 3);
        g_assert_cmpint(sql_int(db, "SELECT legs FROM pets WHERE name = 'Bolt'", NULL), ==, 3);
    }
}

static void a_failed_step_keeps_the_old_format(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(open_as_version(fixture, 4, &error));
    g_assert_nonnull(strstr(error->message, "no such table: missing"));

    g_autoptr(Db) db = open_as_version(fixture, 1, NULL);
    g_assert_cmpint(sql_int(db, "SELECT count(*) FROM pets", NULL), ==, 1);
    g_assert_cmpint(sql_int(db, "SELECT count(*) FROM pragma_table_info('pets')", NULL), ==, 1);
}

static void an_older_program_is_refused(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    db_close(open_as_version(fixture, 2, NULL));
    g_autoptr(GError) error = NULL;
    g_assert_null(open_as_version(fixture, 1, &error));
    g_assert_nonnull(strstr(error->message, "has format 2, from a newer cronclaw"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/migration/in-order", Fixture, NULL, set_up, each_step_runs_once_in_order,
               tear_down);
    g_test_add("/migration/all-or-nothing", Fixture, NULL, set_up,
               a_failed_step_keeps_the_old_format, tear_down);
    g_test_add("/migration/newer-format", Fixture, NULL, set_up, an_older_program_is_refused,
               tear_down);
    return g_test_run();
}
