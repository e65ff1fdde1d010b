#include "store/chats.h"
#include "store/turns.h"
#include "workspace/checkpoint.h"
#include "workspace/merge.h"
#include "workspace/stage.h"
#include "workspace/turn_diff.h"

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
    chats_allow_local(home->db, "terminal", 1);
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

/* As if a command had written it. */
static void stage(const Home *home, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename("stages/1/upper", name, NULL);
    put(home, "stages/1/begun", "");
    put(home, path, text);
}

static int64_t apply(const Home *home, const char *expected)
{
    int64_t turn_id = turn_add(home->db, &(Turn){.chat_id = 1, .kind = "chat"});
    g_autofree char *receipt = stage_apply(home->db, home->settings, turn_id, 1, NULL);
    g_assert_cmpstr(receipt, ==, expected);
    return turn_id;
}

static void check_diff(Home *home, G_GNUC_UNUSED const void *data)
{
    put(home, "workspace/a", "one\ntwo\n");
    stage(home, "a", "one\n2\n");
    g_autofree char *binary = settings_state_path(home->settings, "stages/1/upper/b");
    g_assert_true(g_file_set_contents(binary, "\x89\0\0\0\x01", 5, NULL));
    int64_t turn_id = apply(home, "a: + 2, − two; b: new");
    g_autofree char *diff = turn_diff(home->db, home->settings, turn_id, NULL);
    g_assert_cmpstr(diff, ==,
                    "--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
                    "--- /dev/null\n+++ b\nBinary files differ\n");
}

static void check_leftovers(Home *home, G_GNUC_UNUSED const void *data)
{
    stage(home, "a", "1");
    apply(home, "a: + 1");
    put(home, "checkpoints.git/objects/pack/tmp_pack_1", "");
    put(home, "stages/journal/1", "half");
    stage(home, "b", "2");
    apply(home, "b: + 2");
    g_autofree char *pack =
        settings_state_path(home->settings, "checkpoints.git/objects/pack/tmp_pack_1");
    g_autofree char *scratch = settings_state_path(home->settings, "stages/journal");
    g_assert_false(g_file_test(pack, G_FILE_TEST_EXISTS));
    g_assert_false(g_file_test(scratch, G_FILE_TEST_EXISTS));
}

static void check_long_diff(Home *home, G_GNUC_UNUSED const void *data)
{
    for (int i = 0; i < 203; i++) {
        g_autofree char *name = g_strdup_printf("many/%d", i);
        stage(home, name, "\xff");
    }
    int64_t many = apply(home, "many/: 203 new");
    g_autofree char *of_many = turn_diff(home->db, home->settings, many, NULL);
    g_assert_true(g_str_has_suffix(of_many, "differ\n… and 4 more\n"));

    g_autofree char *lines = g_strnfill(1 << 20, '\n');
    stage(home, "large", lines);
    int64_t large = apply(home, "large: new");
    g_autofree char *of_large = turn_diff(home->db, home->settings, large, NULL);
    g_assert_cmpuint(strlen(of_large), ==, 1 << 20);
    g_assert_true(g_str_has_suffix(of_large, "…"));
}

typedef struct {
    const char *name, *base, *target, *present, *merged;
} Merge;

static const Merge merges[] = {
    {"a-line-before-a-later-one", "a\nb\n", "a\n", "a\nb\nc\n", "a\nc\n"},
    {"a-line-back-before-a-later-one", "a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"},
    {"neighbours", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
    {"open-last-line", "a\nb", "a", "a\nb\nc", "a\nc"},
    {"windows-lines", "a\r\nb", "a", "a\r\nb\r\nc\r\n", "a\r\nc\r\n"},
    {"windows-1252", "Jos\xe9\nb\n", "Jos\xe9\n", "\x80\nJos\xe9\nb\n", "\x80\nJos\xe9\n"},
    {"done-already", "a\nb\nc\nd\n", "a\nc\nd\n", "a\nc\nd\ne\n", "a\nc\nd\ne\n"},
    {"lines-like-a-diff", "@@\n-a\n", "@@\n+b\n", "x\n@@\n-a\n", "x\n@@\n+b\n"},
    {"same-line", "a\nb\n", "a\n", "a\nB\n", NULL},
    {"added-inside-what-goes", "a\nb\n", "", "a\nx\nb\n", NULL},
};

static void check_merge(const void *data)
{
    const Merge *row = data;
    g_autoptr(GBytes) base = g_bytes_new(row->base, strlen(row->base));
    g_autoptr(GBytes) target = g_bytes_new(row->target, strlen(row->target));
    g_autoptr(GBytes) present = g_bytes_new(row->present, strlen(row->present));
    g_autoptr(GBytes) merged = merge_edit(base, target, present);
    g_autofree char *text =
        merged ? g_strndup(g_bytes_get_data(merged, NULL), g_bytes_get_size(merged)) : NULL;
    g_assert_cmpstr(text, ==, row->merged);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    signal(SIGPIPE, SIG_IGN);
    g_test_add("/checkpoint/shows-a-turn-as-a-diff", Home, NULL, set_up, check_diff, tear_down);
    g_test_add("/checkpoint/clears-what-a-kill-left", Home, NULL, set_up, check_leftovers,
               tear_down);
    g_test_add("/checkpoint/cuts-a-long-diff", Home, NULL, set_up, check_long_diff, tear_down);
    for (size_t i = 0; i < G_N_ELEMENTS(merges); i++) {
        g_autofree char *path = g_strconcat("/merge/", merges[i].name, NULL);
        g_test_add_data_func(path, &merges[i], check_merge);
    }
    return g_test_run();
}
