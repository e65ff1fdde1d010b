#include "skills/skill.h"

#include "base/file.h"
#include "base/text.h"
#include "skills/front_matter.h"
#include "skills/manifest.h"

#include <string.h>

#define MAX_DESCRIPTION_BYTES 4096
#define MAX_NAME_BYTES 64
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

void skill_free(Skill *skill)
{
    g_free(skill->name);
    g_free(skill->folder);
    g_free(skill->text);
    g_free(skill->problem);
    g_free(skill->description);
    g_free(skill->body);
    g_free(skill->permissions);
    g_free(skill->ignored);
    g_strfreev(skill->variables);
    g_strfreev(skill->programs);
    g_free(skill);
}

/* A name reaches the planner before any consent, so it must have no room for a sentence. */
bool skill_name_is_usable(const char *name)
{
    return text_is_set(name) && *name != '.' && strlen(name) <= MAX_NAME_BYTES &&
           !name[strspn(name, NAME_CHARACTERS)];
}

static bool read_text(Skill *skill, const char *folder_name, GError **error)
{
    const char *body = NULL;
    g_autoptr(cJSON) fields = front_matter_read(skill->text, &body, error);
    if (!fields)
        return false;
    const char *name = json_text(fields, "name"), *description = json_text(fields, "description");
    if (skill_name_is_usable(name))
        text_replace(&skill->name, name);
    else if (!skill_name_is_usable(folder_name))
        return fail(error, "its name must be at most %d letters, digits and hyphens",
                    MAX_NAME_BYTES);
    g_autofree char *line = text_one_line(description ? description : "", MAX_DESCRIPTION_BYTES);
    if (!*line)
        return fail(error, "it has no description");
    skill->description = g_steal_pointer(&line);
    skill->is_unlisted = text_is_yes(json_text(fields, "disable-model-invocation"));

    g_autofree char *mount = g_strconcat(SKILLS_MOUNT, skill->name, NULL);
    GString *instructions = g_string_new(body);
    g_string_replace(instructions, "{baseDir}", mount, 0);
    skill->body = g_string_free(instructions, false);
    manifest_read(skill, fields);
    return true;
}

static Skill *skill_new(const char *folder_name, const char *folder)
{
    Skill *skill = g_new0(Skill, 1);
    skill->name = g_strcanon(g_strndup(folder_name, MAX_NAME_BYTES), NAME_CHARACTERS, '_');
    skill->folder = g_strdup(folder);
    return skill;
}

Skill *skill_parse(const char *folder, const char *folder_name, const char *text)
{
    Skill *skill = skill_new(folder_name, folder);
    skill->text = g_strdup(text);
    g_autoptr(GError) error = NULL;
    read_text(skill, folder_name, &error);
    if (error)
        skill->problem = g_strconcat(SKILL_FILE ": ", error->message, NULL);
    return skill;
}

char *skill_file_in(const char *folder)
{
    g_autofree char *usual = g_build_filename(folder, SKILL_FILE, NULL);
    g_autofree char *lower = g_build_filename(folder, "skill.md", NULL);
    bool is_lower =
        !g_file_test(usual, G_FILE_TEST_EXISTS) && g_file_test(lower, G_FILE_TEST_EXISTS);
    return is_lower ? g_steal_pointer(&lower) : g_steal_pointer(&usual);
}

Skill *skill_read(const char *folder)
{
    g_autofree char *folder_name = g_path_get_basename(folder);
    g_autofree char *path = skill_file_in(folder);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = file_read_text(path, NULL, &error);
    if (text)
        return skill_parse(folder, folder_name, text);
    Skill *skill = skill_new(folder_name, folder);
    skill->problem = g_utf8_make_valid(error->message, -1);
    return skill;
}
