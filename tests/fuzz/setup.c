/* What the set-up commands read: a crontab, another agent's workspace, and init's flags. */
#include "target.h"

#include "base/file.h"
#include "cli/import/items.h"
#include "cli/setup/crontab.h"
#include "cli/setup/interview.h"
#include "memory/facts.h"

#include <string.h>

/* As a table, it loses no line. As a home's name, it gets a line that only that home finds. */
DEFINE_TARGET(crontab,
              "MAILTO=\"\"\n# note\n\n*/5 * * * * /h/agent/run.sh >>/tmp/log 2>&1\n0 3 * * * date "
              "+\\%F\n@reboot CRONCLAW_HOME='/h' /bin/cronclaw poll",
              "Marta's 100% agent", "a #b; $(c) > d")
{
    g_autofree char *table = g_strndup(input->bytes, input->length);
    g_autoptr(GString) ours = g_string_new(NULL), others = g_string_new(NULL);
    crontab_split(table, "/h", ours, others);
    bool lacks_end = *table && !g_str_has_suffix(table, "\n");
    g_assert_cmpuint(ours->len + others->len, ==, strlen(table) + lacks_end);
    g_assert_true(!ours->len || strstr(ours->str, "poll") || strstr(ours->str, "run.sh") ||
                  strpbrk(ours->str, "\\'\""));

    g_autofree char *home = g_canonicalize_filename(table, "/home");
    g_autoptr(GError) error = NULL;
    g_autofree char *line = crontab_line(home, input->length % 2, &error);
    assert_result_or(line, error);
    if (!line)
        return;
    g_assert_false(g_regex_match_simple("(?<!\\\\)%|\\n", line, G_REGEX_RAW, 0));
    g_autofree char *installed = g_strconcat(others->str, line, "\n", NULL);
    g_autofree char *neighbour = g_strconcat(home, "2", NULL);
    crontab_split(line, neighbour, g_string_truncate(ours, 0), g_string_truncate(others, 0));
    g_assert_cmpstr(ours->str, ==, "");
    crontab_split(installed, home, ours, others);
    g_assert_true(g_str_has_suffix(g_strchomp(ours->str), line));
}

static void put(const char *relative, const char *text)
{
    g_autofree char *path = settings_home_path(target_settings(), relative);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_true(file_make_folder(folder, NULL));
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void remove_from_home(const char *relative)
{
    g_autofree char *path = settings_home_path(target_settings(), relative);
    g_assert_true(file_remove_tree(path, NULL));
}

/* Returns how many items had something to copy. */
static guint import_all(const char *folder)
{
    g_autoptr(GPtrArray) items = import_list_items(target_settings(), folder, NULL);
    guint copied = 0;
    for (guint i = 0; i < items->len; i++) {
        const ImportItem *item = items->pdata[i];
        g_assert_true(item->action != IMPORT_SKIP || item->remark);
        g_assert_true(import_apply(item, target_settings(), "state/before-import", NULL));
        copied += item->action != IMPORT_SKIP && item->action != IMPORT_SAME;
    }
    return copied;
}

/* The input is our text, a ~, and theirs; each stands for a memory and a note, or with front
 * matter for a skill. Ours stays as it reads, and a second import has nothing to do. */
DEFINE_TARGET(import, "# Memory\n- Ana\n  - Sails\n~## People\n- Rui\n- Ana\n  - Sails\n  - Rows\n",
              "* Tea <!-- expires:2020-01-01 -->\r\nProse~- Tea\n  hot\nProse\n  more <!-- a -->",
              "~- One", "---\nname: a\ndescription: A\n---\n~---\nname: b\ndescription: B\n---\n")
{
    g_auto(GStrv) halves = g_strsplit(input->text, "~", 2);
    if (g_strv_length(halves) < 2)
        return;
    if (*halves[0] == '-' && *halves[1] == '-') {
        put("soul/skills/b/SKILL.md", halves[0]);
        put("theirs/skills/a/SKILL.md", halves[0]);
        put("theirs/skills/b/SKILL.md", halves[1]);
    }
    put(FACTS_FILE, halves[0]);
    put("state/notes/2027-01-02.md", halves[0]);
    put("theirs/MEMORY.md", halves[1]);
    put("theirs/memory/2027-01-02.md", halves[1]);
    g_autofree char *folder = settings_home_path(target_settings(), "theirs");
    g_autoptr(GPtrArray) before = facts_load(target_settings(), NULL, NULL);
    import_all(folder);
    g_autoptr(GPtrArray) after = facts_load(target_settings(), NULL, NULL);
    g_assert_cmpuint(after->len, >=, before->len);
    for (guint i = 0; i < before->len; i++)
        g_assert_cmpstr(((Fact *)after->pdata[i])->text, ==, ((Fact *)before->pdata[i])->text);
    g_assert_cmpuint(import_all(folder), ==, 0);
    for (const char *const *name =
             (const char *[]){"theirs", "soul", "state/notes", "state/before-import", NULL};
         *name; name++)
        remove_from_home(*name);
}

/* Whatever `init --set` accepts reads back, and loads as a setting. */
DEFINE_TARGET(interview, "OWNERS=+1 555 010 0001; telegram:7", "TIMEZONE=Europe/Lisbon",
              "GATHER_MS= 5", "MY_KEY=a \"b\" #c\\", "export=“x”", "CLAUDE_MODEL=")
{
    g_autofree char *home = settings_home_path(target_settings(), "interview");
    g_autoptr(Interview) interview = interview_new(home, true, NULL);
    interview_assign(interview, (char *[]){(char *)input->text, NULL});
    g_autoptr(GError) error = NULL;
    bool is_saved = interview_save(interview, &error);
    assert_result_or(is_saved, error);
    g_autoptr(Interview) again = interview_new(home, true, NULL);
    g_autoptr(GString) spaced = g_string_new(input->text);
    g_string_replace(spaced, "\u00A0", " ", 0);
    g_auto(GStrv) parts = g_strsplit(spaced->str, "=", 2);
    if (is_saved) {
        g_assert_cmpstr(interview_value(again, parts[0]), ==, *parts[1] ? parts[1] : NULL);
        g_assert_true(settings_check(parts[0], parts[1], NULL));
    }
    g_assert_true(is_saved == g_file_test(home, G_FILE_TEST_EXISTS));
    remove_from_home("interview");
}
