#include "skills/install.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "skills/files.h"
#include "skills/skills.h"
#include "store/skill_consents.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define CLONE_TIMEOUT_MS (5 * MINUTE_MS)
#define MAX_SEARCH_DEPTH 4

bool skills_make_folder(const Settings *settings, GError **error)
{
    g_autofree char *folder = settings_home_path(settings, SKILLS_FOLDER);
    if (g_file_test(folder, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *draft = g_strconcat(folder, ".importing", NULL);
    g_autoptr(GPtrArray) skills = skills_built_in();
    ARRAY_EACH (const Skill, skill, skills) {
        g_autofree char *path = g_build_filename(draft, skill->name, SKILL_FILE, NULL);
        if (!file_write(path, skill->text, strlen(skill->text), error))
            return false;
    }
    return rename(draft, folder) == 0 || fail_errno(error, "cannot create %s", folder);
}

static bool copy_file(const char *from_folder, const char *to_folder, const char *relative,
                      GError **error)
{
    g_autofree char *from = g_build_filename(from_folder, relative, NULL);
    g_autofree char *to = g_build_filename(to_folder, relative, NULL);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(from, &bytes, &length, error) || !file_write(to, bytes, length, error))
        return false;
    /* A download loses the mode, and instructions start such scripts by their path. */
    bool is_program = g_str_has_prefix(bytes, "#!") || g_file_test(from, G_FILE_TEST_IS_EXECUTABLE);
    return !is_program || chmod(to, 0700) == 0 || fail_errno(error, "cannot write %s", to);
}

bool skills_copy_in(const Settings *settings, const char *source, const char *folder,
                    GError **error)
{
    g_autofree char *draft = settings_home_path(settings, SKILLS_FOLDER "/.importing");
    g_auto(GStrv) files = skill_files_list(source, error);
    g_autofree char *path = skill_file_in(source);
    const char *first = strrchr(path, '/') + 1; /* Which may be a link, unlike those listed. */
    if (!files || !file_remove_tree(draft, error) || !copy_file(source, draft, first, error))
        return false;
    for (char **file = files; *file; file++)
        if (!text_is(*file, first) && !copy_file(source, draft, *file, error))
            return false;
    return rename(draft, folder) == 0 || fail_errno(error, "cannot create %s", folder);
}

/* Returns the folder within the clone that the URL points to. */
static char *clone_into(const char *scratch, const char *url, GError **error)
{
    g_auto(GStrv) link = g_regex_split_simple(
        "^(https?://.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?([^?#]*?)(?:SKILL\\.md)?(?:[?#].*)?$", url,
        0, 0);
    bool is_link = g_strv_length(link) > 3;
    g_autofree char *inner = g_uri_unescape_string(is_link ? link[3] : "", NULL);
    /* The folder's name is the skill's, unless it gives one. */
    g_autofree char *name = g_path_get_basename(is_link ? link[1] : url);
    if (g_str_has_suffix(name, ".git"))
        name[strlen(name) - strlen(".git")] = '\0';
    g_autofree char *clone =
        g_build_filename(scratch, skill_name_is_usable(name) ? name : "skill", NULL);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "git", "-c", "core.symlinks=false", "clone", "--quiet",
                            "--depth=1", NULL);
    if (is_link)
        g_strv_builder_add_many(words, "--branch", link[2], NULL);
    g_strv_builder_add_many(words, "--", is_link ? link[1] : url, clone, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autoptr(GBytes) output = process_output(&(ProcessSpec){(const char *const *)argv}, NULL,
                                              CLONE_TIMEOUT_MS, 1 << 20, error);
    if (!output)
        return NULL;
    g_autofree char *folder = g_canonicalize_filename(inner ? inner : "", clone);
    if (!file_is_within(folder, clone)) {
        fail(error, "the link leads out of its repository");
        return NULL;
    }
    return g_steal_pointer(&folder);
}

static void find_skills(const char *folder, int depth, GPtrArray *skills)
{
    g_autofree char *file = skill_file_in(folder);
    if (g_file_test(file, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(skills, skill_read(folder));
        return;
    }
    g_autoptr(GDir) entries = depth < MAX_SEARCH_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!text_is(name, ".git") && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            find_skills(path, depth + 1, skills);
    }
}

static GPtrArray *choose(const char *folder, const char *const *names, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)skill_free);
    find_skills(folder, 0, found);
    if (found->len == 0 || (found->len == 1 && ((Skill *)found->pdata[0])->problem)) {
        fail(error, "%s",
             found->len ? ((Skill *)found->pdata[0])->problem : "it has no " SKILL_FILE);
        return NULL;
    }
    if (!*names && found->len == 1)
        return g_steal_pointer(&found);
    if (!*names) {
        g_autofree char *list = skills_names(found);
        fail(error, "it has several skills; add the names of those that you want: %s", list);
        return NULL;
    }
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)skill_free);
    for (; *names; names++) {
        Skill *skill = skills_take(found, *names, error);
        if (!skill)
            return NULL;
        g_ptr_array_add(chosen, skill);
    }
    return g_steal_pointer(&chosen);
}

static char *folder_for(const Settings *settings, const Skill *skill)
{
    return g_build_filename(settings->home, SKILLS_FOLDER, skill->name, NULL);
}

static bool check_room(const Settings *settings, const Skill *skill, GError **error)
{
    g_autofree char *hash = skill_hash(skill, error);
    g_autoptr(Skill) namesake = skills_find(settings, skill->name, NULL);
    g_autofree char *folder = folder_for(settings, skill);
    return hash && ((!namesake && !g_file_test(folder, G_FILE_TEST_EXISTS)) ||
                    fail(error, "%s is installed already; to replace it, first delete %s",
                         skill->name, namesake ? namesake->folder : folder));
}

static bool install(Db *db, const Settings *settings, const GPtrArray *skills, GString *report,
                    GError **error)
{
    if (!skills_make_folder(settings, error))
        return false;
    for (guint i = 0; i < skills->len; i++)
        if (!check_room(settings, skills->pdata[i], error))
            return false;
    ARRAY_EACH (const Skill, skill, skills) {
        g_autofree char *folder = folder_for(settings, skill);
        skill_consent_revoke(db, skill->name);
        skill_taint_set(db, skill->name, NULL);
        if (!db_check(db, error) || !skills_copy_in(settings, skill->folder, folder, error))
            return false;
        g_autofree char *words = skill_describe(settings, skill);
        g_string_append_printf(report, "Added %s\nRead it in %s, then: cronclaw skills allow %s\n",
                               words, folder, skill->name);
    }
    return true;
}

/* A SKILL.md that is named by itself may lie among unrelated downloads, which stay behind. */
static char *locate(const char *scratch, const char *source, GError **error)
{
    if (g_file_test(source, G_FILE_TEST_IS_DIR))
        return g_canonicalize_filename(source, NULL);
    if (!g_file_test(source, G_FILE_TEST_EXISTS) && strchr(source, ':'))
        return clone_into(scratch, source, error);
    g_autofree char *text = file_read_text(source, NULL, error);
    g_autofree char *whole = g_canonicalize_filename(source, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    g_autofree char *name = g_path_get_basename(parent);
    g_autofree char *copy = g_build_filename(scratch, name, SKILL_FILE, NULL);
    return text && file_write(copy, text, strlen(text), error) ? g_path_get_dirname(copy) : NULL;
}

char *skills_add(Db *db, const Settings *settings, const char *source, const char *const *names,
                 GError **error)
{
    g_autofree char *scratch = g_dir_make_tmp("cronclaw-skill-XXXXXX", error);
    if (!scratch)
        return NULL;
    g_autofree char *folder = locate(scratch, source, error);
    g_autoptr(GPtrArray) skills = folder ? choose(folder, names, error) : NULL;
    g_autoptr(GString) report = g_string_new(NULL);
    bool is_installed = skills && install(db, settings, skills, report, error);
    file_remove_tree(scratch, NULL);
    if (is_installed)
        return text_take(&report);
    g_prefix_error(error, "cannot add %s: ", source);
    return NULL;
}
