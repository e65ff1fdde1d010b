#include "skills/skills.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "skills/files.h"
#include "skills/permissions.h"
#include "store/skill_consents.h"

#include <dirent.h>
#include <stdlib.h>

#define MAX_PLANNER_BODY_TOKENS 1000

GPtrArray *skills_built_in(void)
{
    GPtrArray *skills = g_ptr_array_new_with_free_func((GDestroyNotify)skill_free);
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_pattern_match_simple(SKILLS_FOLDER "/*/" SKILL_FILE, file->path))
            continue;
        g_autofree char *folder = g_path_get_dirname(file->path);
        g_autofree char *name = g_path_get_basename(folder);
        g_ptr_array_add(skills, skill_parse(NULL, name, file->text));
    }
    return skills;
}

static gboolean is_working_as(const void *item, const void *name)
{
    const Skill *skill = item;
    return !skill->problem && g_ascii_strcasecmp(skill->name, name) == 0;
}

static void add_folder(GPtrArray *skills, const char *root, const char *name)
{
    g_autofree char *folder = g_build_filename(root, name, NULL);
    if (*name == '.' || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return;
    Skill *skill = skill_read(folder);
    if (!skill->problem &&
        g_ptr_array_find_with_equal_func(skills, skill->name, is_working_as, NULL)) {
        g_autofree char *shown = text_one_line(name, 100);
        skill->problem = g_strdup_printf("the folder %s repeats another skill's name", shown);
    }
    g_ptr_array_add(skills, skill);
}

/* Whether or not it is in use, since a key that one command wrote down can be read later. */
static void register_keys(const Settings *settings, const Skill *skill)
{
    g_auto(GStrv) names = permissions_values(skill->problem ? "" : skill->permissions, "env");
    for (char **name = names; *name; name++)
        secret_register_variable(*name, settings_variable(settings, *name));
}

GPtrArray *skills_load(const Settings *settings)
{
    g_autofree char *root = settings_home_path(settings, SKILLS_FOLDER);
    struct dirent **entries = NULL;
    int count = scandir(root, &entries, NULL, alphasort);
    if (count < 0)
        return skills_built_in();
    GPtrArray *skills = g_ptr_array_new_with_free_func((GDestroyNotify)skill_free);
    for (int i = 0; i < count; i++) {
        add_folder(skills, root, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    for (guint i = 0; i < skills->len; i++)
        register_keys(settings, skills->pdata[i]);
    return skills;
}

bool skill_is_allowed(Db *db, const Skill *skill)
{
    g_autofree char *consented = skill->problem ? NULL : skill_consent_get(db, skill->name);
    g_autofree char *hash = consented ? skill_hash(skill, NULL) : NULL;
    return hash && text_is(hash, consented);
}

GPtrArray *skills_of_guests(Db *db, const Settings *settings)
{
    GPtrArray *skills = skills_load(settings);
    for (guint i = skills->len; i-- > 0;) {
        const Skill *skill = skills->pdata[i];
        if (!skill->is_for_guests || !skill_consent_covers_guests(db, skill->name) ||
            !skill_is_allowed(db, skill))
            g_ptr_array_remove_index(skills, i);
    }
    return skills;
}

bool skills_open_to_guests(Db *db, const Settings *settings, int64_t turn_id, const char *host)
{
    g_autoptr(GPtrArray) skills = skills_of_guests(db, settings);
    ARRAY_EACH (const Skill, skill, skills)
        if (skill->invites_guests && skill_was_used(db, skill->name, turn_id, NEVER) &&
            permissions_name(skill->permissions, "net", host))
            return true;
    return false;
}

bool skills_are_offered(const Settings *settings, Db *db, bool is_guest)
{
    g_autoptr(GPtrArray) skills = is_guest ? skills_of_guests(db, settings) : NULL;
    return !is_guest || skills->len > 0;
}

char *skills_names(const GPtrArray *skills)
{
    GString *names = g_string_new(NULL);
    ARRAY_EACH (const Skill, skill, skills)
        if (!skill->problem && !skill->is_unlisted)
            text_append_item(names, ", ", skill->name);
    return g_string_free(names, false);
}

Skill *skills_take(GPtrArray *skills, const char *name, GError **error)
{
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(skills, name, is_working_as, &index))
        return g_ptr_array_steal_index(skills, index);
    g_autofree char *names = skills_names(skills);
    fail(error, "no working skill has that name; there are: %s", *names ? names : "none");
    return NULL;
}

Skill *skills_find(const Settings *settings, const char *name, GError **error)
{
    g_autoptr(GPtrArray) skills = skills_load(settings);
    return skills_take(skills, name, error);
}

static char *list_descriptions(const GPtrArray *skills, size_t tokens_each)
{
    GString *list = g_string_new(NULL);
    ARRAY_EACH (const Skill, skill, skills) {
        if (skill->problem || skill->is_unlisted)
            continue;
        g_autofree char *description = text_clip_tokens(skill->description, tokens_each);
        if (tokens_each)
            g_string_append_printf(list, "- %s: %s\n", skill->name, description);
        else
            g_string_append_printf(list, "- %s\n", skill->name);
    }
    return g_string_free(list, false);
}

char *skills_for_prompt(Db *db, const Settings *settings, bool is_guest, size_t max_tokens)
{
    g_autoptr(GPtrArray) skills = is_guest ? skills_of_guests(db, settings) : skills_load(settings);
    ARRAY_EACH (const Skill, skill, skills)
        if (skill->problem)
            log_warn("  skill %s skipped: %s", skill->name, skill->problem);
    g_autofree char *list = list_descriptions(skills, max_tokens);
    if (text_tokens(list) > max_tokens)
        log_warn("  the list of skills is cut to fit the model's window; raise CONTEXT_TOKENS");
    for (size_t each = max_tokens; each && text_tokens(list) > max_tokens;) {
        each = each * 3 / 4;
        g_free(list);
        list = list_descriptions(skills, each);
    }
    return *list ? text_clip_tokens(list, max_tokens) : NULL;
}

/* Allowed, and not worded by a model that had read outside text. */
static bool is_trusted(Db *db, const Skill *skill)
{
    g_autofree char *taint = skill_taint_get(db, skill->name);
    return !taint && skill_is_allowed(db, skill);
}

bool skills_have_unseen_description(Db *db, const Settings *settings)
{
    g_autoptr(GPtrArray) skills = skills_load(settings);
    g_autoptr(GPtrArray) ours = skills_built_in();
    ARRAY_EACH (const Skill, skill, skills) {
        guint index = 0;
        if (skill->problem || skill->is_unlisted)
            continue;
        bool is_ours = g_ptr_array_find_with_equal_func(ours, skill->name, is_working_as, &index) &&
                       text_is(((Skill *)ours->pdata[index])->description, skill->description);
        if (!is_ours && !is_trusted(db, skill))
            return true;
    }
    return false;
}

static bool is_in_use(Db *db, const Skill *skill, int64_t turn_id)
{
    return skill_was_used(db, skill->name, turn_id, clock_now() - HOUR_MS);
}

GPtrArray *skills_in_use(Db *db, const Settings *settings, int64_t turn_id)
{
    GPtrArray *skills = skills_load(settings);
    for (guint i = skills->len; i-- > 0;)
        if (!is_in_use(db, skills->pdata[i], turn_id) || !skill_is_allowed(db, skills->pdata[i]))
            g_ptr_array_remove_index(skills, i);
    return skills;
}

GStrv skills_for_sandbox(Db *db, const Settings *settings, int64_t turn_id)
{
    g_autoptr(GPtrArray) skills = skills_in_use(db, settings, turn_id);
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    ARRAY_EACH (const Skill, skill, skills) {
        g_autofree char *mount = g_strconcat(SKILLS_MOUNT, skill->name, NULL);
        if (skill->folder)
            g_strv_builder_add_many(pairs, skill->folder, mount, NULL);
    }
    return g_strv_builder_end(pairs);
}

char *skills_for_planner(Db *db, const Settings *settings, int64_t turn_id)
{
    g_autoptr(GPtrArray) skills = skills_load(settings);
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) bodies = g_string_new(NULL);
    ARRAY_EACH (const Skill, skill, skills) {
        if (skill->problem)
            continue;
        if (!is_trusted(db, skill)) {
            g_autofree char *kinds = permissions_describe(skill->permissions, false);
            g_string_append_printf(list, "- %s (it may %s)\n", skill->name, kinds);
            continue;
        }
        g_string_append_printf(list, "- %s: %s\n", skill->name, skill->description);
        if (is_in_use(db, skill, turn_id)) {
            g_autofree char *body = text_clip_tokens(skill->body, MAX_PLANNER_BODY_TOKENS);
            g_string_append_printf(bodies, "\nInstructions of the skill %s:\n%s\n", skill->name,
                                   body);
        }
    }
    return list->len ? g_strconcat(list->str, bodies->str, NULL) : NULL;
}

bool skills_allow_host(Db *db, int64_t turn_id, const char *host)
{
    g_autofree char *permissions = skill_uses_permissions(db, turn_id);
    return !permissions || permissions_allow_host(permissions, host);
}
