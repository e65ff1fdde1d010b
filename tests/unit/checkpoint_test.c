#include "store/chats.h"
#include "store/turns.h"
#include "workspace/checkpoint.h"
#include "workspace/ledger.h"
#include "workspace/restore.h"
#include "workspace/turn_diff.h"
#include "workspace/workspace.h"

#include <signal.h>
#include <string.h>

typedef struct {
    Settings *settings;
    Db *db;
} Home;

static void set_up(Home *home, G_GNUC_UNUSED const void *data)
{
    g_autofree char *folder = g_dir_make_tmp("cronclaw-XXXXXX", NULL);
    home->settings = settings_load(folder, NULL);
    home->db = db_open(home->settings->state, NULL);
    chats_allow(home->db, TERMINAL_CHANNEL, (char *[]){TERMINAL_CHANNEL, NULL}, (char *[]){NULL},
                1);
}

static void tear_down(Home *home, G_GNUC_UNUSED const void *data)
{
    db_close(home->db);
    g_assert_true(file_remove_tree(home->settings->home, NULL));
    settings_free(home->settings);
}

static void put(const Home *home, const char *relative, const char *text)
{
    g_autofree char *path = settings_state_path(home->settings, relative);
    g_assert_true(file_write(path, text, strlen(text), NULL));
}

static void remove_path(const Home *home, const char *relative)
{
    g_autofree char *path = settings_state_path(home->settings, relative);
    g_assert_true(file_remove_tree(path, NULL));
}

static char *content_of(const Home *home, const char *relative)
{
    g_autofree char *path = settings_state_path(home->settings, relative);
    return file_read_text(path, "(absent)", NULL);
}

static int64_t new_turn(const Home *home)
{
    return turn_add(home->db, &(Turn){.chat_id = 1, .kind = "chat"});
}

static Checkpoint *begin(const Home *home, Db *db, int64_t turn_id)
{
    Checkpoint *checkpoint = checkpoint_begin(db, home->settings, turn_id, 1, NULL, NULL);
    g_assert_nonnull(checkpoint);
    return checkpoint;
}

static void end(Checkpoint *checkpoint, const char *expected)
{
    g_autofree char *count = checkpoint_end(checkpoint, NULL);
    g_assert_cmpstr(count, ==, expected);
}

static void undo(const Home *home, int64_t turn_id, const char *expected)
{
    g_autoptr(GString) report = g_string_new(NULL);
    g_assert_true(restore_turn(home->db, home->settings, turn_id, report, NULL));
    g_assert_cmpstr(report->str, ==, expected);
}

static void check_diff(Home *home, G_GNUC_UNUSED const void *data)
{
    int64_t turn_id = new_turn(home);
    put(home, "workspace/a", "one\ntwo\n");
    Checkpoint *checkpoint = begin(home, home->db, turn_id);
    put(home, "workspace/a", "one\n2\n");
    put(home, "workspace/b", "\xff");
    end(checkpoint, "1 file created, 1 file changed");
    g_autofree char *diff = turn_diff(home->db, home->settings, turn_id, NULL);
    g_assert_cmpstr(diff, ==,
                    "--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
                    "--- /dev/null\n+++ b\nBinary files differ\n");
}

static void check_half_done_undo(Home *home, G_GNUC_UNUSED const void *data)
{
    int64_t turn_id = new_turn(home);
    put(home, "workspace/a", "old");
    put(home, "workspace/b", "old");
    put(home, "workspace/c", "old");
    put(home, "workspace/d/e", "old");
    g_autofree char *folder = settings_state_path(home->settings, "workspace/d");
    g_assert_cmpint(chmod(folder, 0750), ==, 0);
    Checkpoint *checkpoint = begin(home, home->db, turn_id);
    put(home, "workspace/a", "new");
    put(home, "workspace/b", "new");
    remove_path(home, "workspace/c");
    put(home, "workspace/c/inner", "new");
    remove_path(home, "workspace/d");
    end(checkpoint, "1 file created, 2 files changed, 1 file deleted");
    /* What a kill leaves behind. */
    put(home, "workspace/a", "old");
    remove_path(home, "workspace/c");
    g_assert_true(file_make_folder(folder, NULL));
    put(home, "workspace/.cronclaw-partial", "o");
    put(home, "checkpoints.git/objects/pack/tmp_pack_1", "");

    undo(home, turn_id, "- Restored: b, c, d, d/e\n");
    g_autofree char *partial = content_of(home, "workspace/.cronclaw-partial");
    g_autofree char *pack = content_of(home, "checkpoints.git/objects/pack/tmp_pack_1");
    g_assert_cmpstr(partial, ==, "(absent)");
    g_assert_cmpstr(pack, ==, "(absent)");
}

static void *write_in_second_turn(void *data)
{
    const Home *home = data;
    g_autoptr(Db) db = db_open(home->settings->state, NULL);
    Checkpoint *checkpoint = begin(home, db, 2);
    put(home, "workspace/second", "2");
    end(checkpoint, "1 file created");
    return NULL;
}

static void check_two_turns(Home *home, G_GNUC_UNUSED const void *data)
{
    int64_t first = new_turn(home), second = new_turn(home);
    Checkpoint *checkpoint = begin(home, home->db, first);
    GThread *other = g_thread_new("second", write_in_second_turn, home);
    put(home, "workspace/first", "1");
    g_autoptr(GError) error = NULL;
    g_assert_false(restore_turn(home->db, home->settings, first, NULL, &error));
    g_assert_error(error, CLAW_ERROR, ERROR_BUSY);
    end(checkpoint, "1 file created");
    g_thread_join(other);

    undo(home, first, "- Removed: first\n");
    undo(home, second, "- Removed: second\n");
}

static void check_killed_write(Home *home, G_GNUC_UNUSED const void *data)
{
    int64_t turn_id = new_turn(home);
    put(home, "workspace/known", "old");
    end(begin(home, home->db, turn_id), "");
    remove_path(home, "workspace/known");
    put(home, "workspace/a/never-seen", "mine");
    Ledger *killed = ledger_open(home->db, home->settings, 0, NULL);
    g_assert_cmpint(ledger_open_checkpoint(killed, turn_id, 1, "a/b/new", NULL), >, 0);
    put(home, "workspace/a/b/" WORKSPACE_PARTIAL, "hal");
    ledger_show_life(killed);
    ledger_close(killed);
    undo(home, turn_id, "- Removed: a/b, a/b/" WORKSPACE_PARTIAL "\n");
}

static void check_long_diff(Home *home, G_GNUC_UNUSED const void *data)
{
    int64_t many = new_turn(home), large = new_turn(home);
    Checkpoint *checkpoint = begin(home, home->db, many);
    for (int i = 0; i < 203; i++) {
        g_autofree char *name = g_strdup_printf("workspace/%d", i);
        put(home, name, "\xff");
    }
    end(checkpoint, "203 files created");
    g_autofree char *of_many = turn_diff(home->db, home->settings, many, NULL);
    g_assert_true(g_str_has_suffix(of_many, "differ\n… and 3 more\n"));

    g_autofree char *lines = g_strnfill(1 << 20, '\n');
    checkpoint = begin(home, home->db, large);
    put(home, "workspace/large", lines);
    end(checkpoint, "1 file created");
    g_autofree char *of_large = turn_diff(home->db, home->settings, large, NULL);
    g_assert_cmpuint(strlen(of_large), ==, 1 << 20);
    g_assert_true(g_str_has_suffix(of_large, "…"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    signal(SIGPIPE, SIG_IGN);
    g_test_add("/checkpoint/shows-a-turn-as-a-diff", Home, NULL, set_up, check_diff, tear_down);
    g_test_add("/checkpoint/finishes-a-killed-undo", Home, NULL, set_up, check_half_done_undo,
               tear_down);
    g_test_add("/checkpoint/keeps-two-turns-apart", Home, NULL, set_up, check_two_turns, tear_down);
    g_test_add("/checkpoint/a-killed-write-claims-no-other-file", Home, NULL, set_up,
               check_killed_write, tear_down);
    g_test_add("/checkpoint/cuts-a-long-diff", Home, NULL, set_up, check_long_diff, tear_down);
    return g_test_run();
}
