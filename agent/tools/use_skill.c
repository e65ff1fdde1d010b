#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "skills/files.h"
#include "skills/permissions.h"
#include "skills/skills.h"
#include "store/skill_consents.h"
#include "tools/tool.h"

#include <string.h>

#define MAX_FILE_LIST_BYTES 1000

static char *preview_of(const Skill *skill)
{
    g_autofree char *permissions = permissions_describe(skill->permissions);
    g_autofree char *text = g_strdup_printf("%s\n\nIt may %s.", skill->description, permissions);
    return text_as_markdown(text);
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    g_autoptr(Skill) skill = skills_find(context->settings, json_text(arguments, "name"), error);
    if (!skill)
        return false;
    intent->fingerprint = skill_hash(skill, NULL);
    if (!intent->fingerprint)
        return fail(error, "that skill's folder cannot be read; /skills tells the owner why");
    intent->target = g_strdup(skill->name);
    intent->summary = g_strconcat("use the skill ", skill->name, NULL);
    g_autofree char *consented = skill_consent_get(context->db, skill->name);
    if (text_is(consented, intent->fingerprint)) {
        intent->effect = EFFECT_LOOK;
        return true;
    }
    intent->preview = preview_of(skill);
    rating_raise(&intent->rating, RISK_HIGH,
                 consented ? "the skill has changed since you allowed it"
                           : "is the first use of this skill");
    return true;
}

static char *instructions_of(const Skill *skill, GStrv files)
{
    GString *text = g_string_new(skill->body);
    g_autoptr(GString) others = g_string_new(NULL);
    for (; *files; files++)
        if (!text_is(*files, SKILL_FILE))
            g_string_append_printf(others, "%s%s", others->len ? ", " : "", *files);
    g_autofree char *list = text_one_line(others->str, MAX_FILE_LIST_BYTES);
    if (*list)
        g_string_append_printf(text,
                               "\nIts files, in " SKILLS_MOUNT
                               "%s for run_shell, or as use_skill's `file`: %s\n",
                               skill->name, list);
    return g_string_free(text, false);
}

/* Only a listed file, so that no path leads out of the folder or past the owner's consent. */
static char *text_of(const Skill *skill, const char *file, GError **error)
{
    g_auto(GStrv) files =
        skill->folder ? skill_files_list(skill->folder, error) : g_new0(char *, 1);
    if (!files)
        return NULL;
    if (file && g_str_has_prefix(file, "./"))
        file += strlen("./");
    if (!text_is_set(file) || text_is(file, SKILL_FILE))
        return instructions_of(skill, files);
    if (!g_strv_contains((const char *const *)files, file)) {
        fail(error, "the skill has no such file; leave out `file` to see those that it has");
        return NULL;
    }
    g_autofree char *path = g_build_filename(skill->folder, file, NULL);
    return file_read_text(path, NULL, error);
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                const Intent *intent, ToolResult *result, GError **error)
{
    g_autoptr(Skill) skill = skills_find(context->settings, intent->target, error);
    if (!skill)
        return false;
    g_autofree char *hash = skill_hash(skill, NULL);
    if (!hash || !text_is(hash, intent->fingerprint))
        return fail(error, "the skill changed just now; call use_skill again");
    if (intent->effect == EFFECT_USE_SKILL)
        skill_consent_give(context->db, skill->name, hash);
    skill_use_add(context->db, context->turn->id, skill->name, skill->permissions, clock_now());

    g_autofree char *text = text_of(skill, json_text(arguments, "file"), error);
    if (text)
        result->text = tool_excerpt(context, arguments, text, error);
    return result->text != NULL;
}

static char *normalize_target(const ToolContext *context, const char *target)
{
    g_autoptr(Skill) skill = skills_find(context->settings, target, NULL);
    return skill ? g_strdup(skill->name) : NULL;
}

const Tool use_skill_tool = {
    .name = "use_skill",
    .description = "Get a skill's instructions, then follow them.",
    .planner_hint = "whenever a skill in chat_skills fits the request. Target: its name.",
    .parameters =
        (const ToolParameter[]){
            {"name", "string", true}, {"file", "string"}, OFFSET_PARAMETER, {0}},
    .target_parameter = "name",
    .is_transactional = true,
    .effect = EFFECT_USE_SKILL,
    .skill_permissions = "*",
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
