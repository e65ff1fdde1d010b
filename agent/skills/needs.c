#include "skills/needs.h"

#include "base/text.h"
#include "net/url.h"
#include "skills/permissions.h"
#include "skills/skills.h"

#include <string.h>

char *skill_permissions(const Settings *settings, const Skill *skill)
{
    GString *permissions = g_string_new(skill->permissions);
    g_auto(GStrv) names = permissions_values(skill->permissions, "env");
    for (char **name = names; *name; name++) {
        const char *value = settings_variable(settings, *name);
        g_autofree char *host = value && g_str_has_prefix(value, "http") ? url_host(value) : NULL;
        if (!host)
            continue;
        g_autofree char *written = g_strconcat("net:", host, NULL);
        g_autofree char *permission = permission_normalize(written);
        if (permission && !permissions_list_host(permissions->str, host))
            g_string_append_printf(permissions, " %s", permission);
    }
    return g_string_free(permissions, false);
}

char *skill_describe_rights(const Settings *settings, const Skill *skill)
{
    g_autofree char *permissions = skill_permissions(settings, skill);
    g_autofree char *words = permissions_describe(permissions, true);
    return g_strconcat(words, skill->is_for_guests ? ", for guests too" : "", NULL);
}

char *skill_describe(const Settings *settings, const Skill *skill)
{
    g_autofree char *rights = skill_describe_rights(settings, skill);
    g_autofree char *missing = skill_describe_missing(settings, skill);
    return g_strconcat(skill->name, ": ", skill->description, " It may ", rights, ".",
                       missing ? " " : NULL, missing, NULL);
}

static bool has_program(const char *folder, const char *program)
{
    g_autofree char *path =
        g_build_filename(folder, g_str_has_suffix(folder, "/bin") ? "" : "bin", program, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

/* On a command's PATH, which is not ours. */
static bool has_any_program(const Settings *settings, const char *choice)
{
    g_auto(GStrv) programs = g_strsplit(choice, " ", -1);
    for (char **program = programs; *program; program++) {
        if (has_program("/usr/local", *program) || has_program("/usr", *program))
            return true;
        for (char **folder = settings->shell_read_paths; *folder; folder++)
            if (has_program(*folder, *program))
                return true;
    }
    return false;
}

char *skill_describe_missing(const Settings *settings, const Skill *skill)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **name = skill->variables; *name; name++)
        if (!settings_variable(settings, *name))
            g_string_append_printf(text, " %s is missing from .env.", *name);
    for (char **choice = skill->programs; *choice; choice++) {
        if (has_any_program(settings, *choice))
            continue;
        g_autoptr(GString) names = g_string_new(*choice);
        g_string_replace(names, " ", " or ", 0);
        g_autofree char *shown = text_one_line(names->str, 100);
        g_string_append_printf(text, " The program %s is missing.", shown);
    }
    return text->len ? g_strdup(text->str + 1) : NULL;
}

/* The first that is not the skill's own, or NULL. */
static const char *foreign_host(const char *permissions, const char *const *hosts)
{
    for (; hosts && *hosts; hosts++) {
        g_autofree char *name = g_strndup(*hosts, strcspn(*hosts, ":"));
        if (!permissions_list_host(permissions, name))
            return *hosts;
    }
    return NULL;
}

GStrv skills_environment(Db *db, const Settings *settings, int64_t turn_id,
                         const char *const *hosts)
{
    g_autoptr(GPtrArray) skills = skills_in_use(db, settings, turn_id);
    GStrv variables = g_new0(char *, 1);
    for (guint i = 0; i < skills->len; i++) {
        g_autofree char *permissions = skill_permissions(settings, skills->pdata[i]);
        g_auto(GStrv) names = permissions_values(permissions, "env");
        for (char **name = names; *name && !foreign_host(permissions, hosts); name++)
            if (settings_variable(settings, *name))
                variables =
                    g_environ_setenv(variables, *name, settings_variable(settings, *name), true);
    }
    return variables;
}

char *skills_describe_withheld(Db *db, const Settings *settings, int64_t turn_id,
                               const char *const *hosts)
{
    g_autoptr(GPtrArray) skills = skills_in_use(db, settings, turn_id);
    g_autoptr(GString) text = g_string_new(NULL);
    ARRAY_EACH (const Skill, skill, skills) {
        g_autofree char *permissions = skill_permissions(settings, skill);
        g_autofree char *list = permissions_join(permissions, "env");
        g_autofree char *missing = skill_describe_missing(settings, skill);
        const char *foreign = foreign_host(permissions, hosts);
        if (*list && foreign)
            g_string_append_printf(text, "\n[Run without %s: %s is not a host of the skill %s.]",
                                   list, foreign, skill->name);
        else if (missing)
            g_string_append_printf(text, "\n[The skill %s: %s]", skill->name, missing);
    }
    return text->len ? g_strdup(text->str + 1) : NULL;
}
