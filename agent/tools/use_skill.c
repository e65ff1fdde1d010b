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

static char *preview_of(const Settings *settings, const Skill *skill)
{
    g_autofree char *rights = skill_describe_rights(settings, skill);
    g_autofree char *missing = skill_describe_missing(settings, skill);
    g_autofree char *text =
        g_strdup_printf("%s\n\nIt may %s. %s", skill->description, rights, missing ? missing : "");
    return text_as_markdown(g_strchomp(text));
}

/* A guest is not even told the names of the others. */
static Skill *find(const ToolContext *context, const char *name, GError **error)
{
    g_autoptr(GPtrArray) skills = context->is_guest
                                      ? skills_of_guests(context->db, context->settings)
                                      : skills_load(context->settings);
    return skills_take(skills, name, error);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autoptr(Skill) skill = find(context, argument_text(context, "name"), error);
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
    intent->preview = preview_of(context->settings, skill);
    rating_raise(&intent->rating, RISK_HIGH,
                 consented ? "has changed since you allowed it" : "is the first use of this skill");
    return true;
}

static char *instructions_of(const Settings *settings, const Skill *skill, GStrv files)
{
    GString *text = g_string_new(NULL);
    g_autofree char *missing = skill_describe_missing(settings, skill);
    g_autofree char *permissions = skill_permissions(settings, skill);
    g_autofree char *keys = permissions_join(permissions, "env");
    g_autofree char *hosts = permissions_join(permissions, "net");
    /* First, so that it is on the first page of long instructions. */
    if (missing)
        g_string_append_printf(text, "[Tell the owner: %s]\n", missing);
    if (*keys)
        g_string_append_printf(text, "[run_shell has %s set, while its hosts are among: %s]\n",
                               keys, *hosts ? hosts : "none");
    else if (*hosts && permissions_name(permissions, "shell", "*"))
        g_string_append_printf(text, "[Its hosts, for run_shell: %s]\n", hosts);
    g_string_append(text, skill->body);

    g_autoptr(GString) others = g_string_new(NULL);
    for (; *files; files++)
        if (!text_is(*files, SKILL_FILE))
            text_append_item(others, ", ", *files);
    g_autofree char *list = text_one_line(others->str, MAX_FILE_LIST_BYTES);
    if (*list)
        g_string_append_printf(text,
                               "\nIts files, in " SKILLS_MOUNT
                               "%s for run_shell, or as use_skill's `file`: %s\n",
                               skill->name, list);
    return g_string_free(text, false);
}

/* Only a listed file, so that no path leads out of the folder or past the owner's consent. */
static char *text_of(const Settings *settings, const Skill *skill, const char *file, GError **error)
{
    g_auto(GStrv) files =
        skill->folder ? skill_files_list(skill->folder, error) : g_new0(char *, 1);
    if (!files)
        return NULL;
    if (file && g_str_has_prefix(file, "./"))
        file += strlen("./");
    if (!text_is_set(file))
        return instructions_of(settings, skill, files);
    if (text_is(file, SKILL_FILE))
        return g_strdup(skill->text);
    if (!g_strv_contains((const char *const *)files, file)) {
        fail(error, "the skill has no such file; leave out `file` to see those that it has");
        return NULL;
    }
    g_autofree char *path = g_build_filename(skill->folder, file, NULL);
    return file_read_text(path, NULL, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(Skill) skill = find(context, context->intent->target, error);
    if (!skill)
        return false;
    g_autofree char *hash = skill_hash(skill, NULL);
    if (!hash || !text_is(hash, context->intent->fingerprint))
        return fail(error, "the skill changed just now; call use_skill again");
    if (context->intent->effect == EFFECT_USE_SKILL)
        skill_consent_give(context->db, skill->name, hash, true);
    g_autofree char *permissions = skill_permissions(context->settings, skill);
    skill_use_add(context->db, context->turn->id, skill->name, permissions, clock_now());
    g_autofree char *taint = skill_taint_get(context->db, skill->name);
    if (taint)
        result->taint = g_strconcat("the skill ", skill->name, NULL);

    g_autofree char *text =
        text_of(context->settings, skill, argument_text(context, "file"), error);
    if (text)
        result->text = tool_excerpt(context, text, error);
    return result->text != NULL;
}

static char *normalize_target(const ToolContext *context, const char *target)
{
    g_autoptr(Skill) skill = find(context, target, NULL);
    return skill ? g_strdup(skill->name) : NULL;
}

const Tool use_skill_tool = {
    .name = "use_skill",
    .description = "Read a skill.",
    .guest_description = "Read a skill.",
    .is_offered = skills_are_offered,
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
