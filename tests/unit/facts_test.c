#include "memory/facts.h"

#include "base/file.h"
#include "base/text.h"
#include "memory/fact_changes.h"

#include <string.h>

#define TODAY "2027-03-10"
#define TEA "- Likes tea <!-- added:" TODAY " -->"

typedef struct {
    const char *name, *given, *expected;
} Case;

static const Case prompts[] = {
    {"empty", "", ""},
    {"bullets", "- a\n* b\n+ c\n1. d\n• e\n", "- a\n- b\n- c\n- d\n- e\n"},
    {"prose", "I live in Porto.\n\nTwo cats.", "- I live in Porto.\n- Two cats.\n"},
    {"windows", "\uFEFF- a <!-- expires:2020-01-01 -->\r\n- b\r\n", "- b\n"},
    {"headings", "# Memory\n## Ana\n- 5 May\n\n---\n", "## Ana\n- 5 May\n"},
    {"wrapped-item", "- a long\n  item\n  - part\n", "- a long item\n  - part\n"},
    {"last-day-counts", "- a <!-- expires:" TODAY " -->\n", "- a (until " TODAY ")\n"},
    {"expired", "- a <!-- added:2027-03-01 expires: 2027-03-09 -->\n", ""},
    {"unreadable-expiry-keeps-it", "- a <!-- expires:soon -->\n", "- a\n"},
    {"commented-out", "<!--\n- hidden\n-->\n- a\n", "- a\n"},
    {"open-comment-hides-nothing", "- a <!-- oops\n- b\n", "- a <!-- oops\n- b\n"},
    {"nested-headings", "## Ana\n### Food\n- a\n## Rui\n### Food\n- b\n",
     "## Ana / Food\n- a\n## Rui / Food\n- b\n"},
    {"expired-parent", "- Rui\n- Inês <!-- expires:2020-01-01 -->\n  - pregnant\n", "- Rui\n"},
    {"negative-number", "-5 is too cold\n", "- -5 is too cold\n"},
};

static const Case saves[] = {
    {"new-file", "", "# Memory\n\n" TEA "\n"},
    {"no-last-line-end", "Mine.  ", "Mine.  \n" TEA "\n"},
    {"windows", "\uFEFF# Me\r\n\r\n", "\uFEFF# Me\r\n\r\n" TEA "\r\n"},
    {"stray-bytes-stay", "- caf\xe9\n", "- caf\xe9\n" TEA "\n"},
    {"known", "* likes tea\n", "* likes tea\n"},
    {"renewed", "- Likes tea <!-- expires:2020-01-01 -->\n- b\n", "- b\n" TEA "\n"},
    {"under-me", "## Me\n- a\n\n## Ana\n- Likes tea\n",
     "## Me\n- a\n" TEA "\n\n## Ana\n- Likes tea\n"},
    {"not-under-another", "## Ana\n- b\n", TEA "\n## Ana\n- b\n"},
    {"nested", "- Me\n    - a\n- Ana\n", "- Me\n    - a\n    " TEA "\n- Ana\n"},
    {"open-comment", "<!-- oops\n- b\n", "<!-- oops -->\n- b\n" TEA "\n"},
};

static const Case forgettings[] = {
    {"keeps-the-rest", "\uFEFF- Door CODE 1\r\n\r\n#  x \r\n- b", "\uFEFF\r\n#  x \r\n- b"},
    {"wrapped-item", "- the door\n  code\n- door bell\n", "- door bell\n"},
    {"nested", "- Rui\n- Door code\n  - 4417\n\n\t- old\n- b\n", "- Rui\n- b\n"},
    {"by-its-heading", "## Door\n- code 1\n- red\n## Safe\n- code 2\n",
     "## Door\n- red\n## Safe\n- code 2\n"},
    {"whole-words", "- indoor barcode\n", "- indoor barcode\n"},
};

static const Case cleanings[] = {
    {"lines", "a\n- b\r\n# c", "a - b # c"},
    {"bullet", "- a", "a"},
    {"comment", "a <!-- expires:2020-01-01 -->", "a <! -- expires:2020-01-01 -- >"},
    {"comment-split-by-a-hidden-character", "a <!\u200B-- b", "a <! -- b"},
    {"hidden-characters", "a\u202Eb\U000E0041", "ab"},
    {"blank", " \n", NULL},
};

static Settings settings;

static void write_memory(const char *text)
{
    g_autofree char *path = settings_home_path(&settings, FACTS_FILE);
    g_assert_true(file_write(path, text, strlen(text), NULL));
}

static void assert_memory(const char *expected)
{
    g_autofree char *path = settings_home_path(&settings, FACTS_FILE);
    g_autofree char *bytes = NULL;
    g_assert_true(g_file_get_contents(path, &bytes, NULL, NULL));
    g_autoptr(GString) dated = g_string_new(expected);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(now, "%F");
    g_string_replace(dated, TODAY, today, 0);
    g_assert_cmpstr(bytes, ==, dated->str);
}

static void check_prompt(const void *data)
{
    const Case *row = data;
    write_memory(row->given);
    bool is_whole = false;
    g_autofree char *list =
        facts_for_prompt(&settings, &(FactsQuery){TODAY, NULL, 1000, false, &is_whole}, NULL);
    g_assert_cmpstr(list, ==, row->expected);
    g_assert_true(is_whole);
}

static void save(const char *text, bool is_tainted)
{
    g_autoptr(Db) db = db_open(settings.state, NULL);
    FactRequest request = {&(Chat){0}, .text = text, .is_tainted = is_tainted};
    g_autoptr(GPtrArray) edits = facts_save(db, &settings, &request, NULL);
    g_assert_nonnull(edits);
}

static void check_save(const void *data)
{
    const Case *row = data;
    write_memory(row->given);
    for (int i = 0; i < 2; i++) {
        save("Likes tea", false);
        assert_memory(row->expected);
    }
}

static void check_forget(const void *data)
{
    const Case *row = data;
    write_memory(row->given);
    g_autoptr(Db) db = db_open(settings.state, NULL);
    FactRequest request = {&(Chat){0}, .text = "door code"};
    g_autoptr(GPtrArray) removed = facts_forget_words(db, &settings, &request, NULL);
    g_assert_nonnull(removed);
    assert_memory(row->expected);
}

static void check_clean(const void *data)
{
    const Case *row = data;
    g_autofree char *fact = fact_clean(row->given, NULL);
    g_assert_cmpstr(fact, ==, row->expected);
}

static void tainted_facts_stay_from_the_planner(void)
{
    write_memory("- mine\n");
    save("read", true);
    g_autofree char *all = facts_for_prompt(&settings, &(FactsQuery){TODAY, "", 99, false}, NULL);
    g_autofree char *own = facts_for_prompt(&settings, &(FactsQuery){TODAY, "", 99, true}, NULL);
    g_assert_cmpstr(all, ==, "- mine\n- read\n");
    g_assert_cmpstr(own, ==, "- mine\n");
}

static void a_large_memory_keeps_what_is_relevant(void)
{
    g_autoptr(GString) file = g_string_new("- The dentist is Inês\n");
    for (int i = 0; i < 500; i++)
        g_string_append_printf(file, "- The box %d is in the attic\n", i);
    write_memory(file->str);
    bool is_whole = true;
    g_autofree char *list = facts_for_prompt(
        &settings, &(FactsQuery){TODAY, "who is the dentist?", 100, false, &is_whole}, NULL);
    g_assert_false(is_whole);
    g_assert_cmpuint(text_tokens(list), <=, 100);
    g_assert_true(g_str_has_prefix(list, "- The dentist is Inês\n"));
    g_auto(GStrv) lines = g_strsplit(list, "\n- ", -1);
    g_autofree char *notice = g_strdup_printf("(%u more facts", 501 - g_strv_length(lines));
    g_assert_nonnull(strstr(list, notice));
}

static void add_cases(const char *group, const Case *cases, size_t count, GTestDataFunc check)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat("/facts/", group, "/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *home = g_dir_make_tmp("cronclaw-XXXXXX", NULL);
    settings.home = settings.state = home;
    settings.owners = (char *[]){NULL};
    settings.timezone = "UTC";
    add_cases("prompt", prompts, G_N_ELEMENTS(prompts), check_prompt);
    add_cases("save", saves, G_N_ELEMENTS(saves), check_save);
    add_cases("forget", forgettings, G_N_ELEMENTS(forgettings), check_forget);
    add_cases("clean", cleanings, G_N_ELEMENTS(cleanings), check_clean);
    g_test_add_func("/facts/tainted-stay-from-the-planner", tainted_facts_stay_from_the_planner);
    g_test_add_func("/facts/large-keeps-what-is-relevant", a_large_memory_keeps_what_is_relevant);
    int status = g_test_run();
    file_remove_tree(home, NULL);
    return status;
}
