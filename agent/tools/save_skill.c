#include "base/file.h"
#include "base/text.h"
#include "skills/files.h"
#include "skills/front_matter.h"
#include "skills/install.h"
#include "skills/needs.h"
#include "skills/permissions.h"
#include "skills/skills.h"
#include "store/skill_consents.h"
#include "tools/tool.h"

#include <string.h>

#define MAX_CONTENT_BYTES (16 << 10) /* The owner must be able to read it all, on a phone. */
#define FORM                                                                                       \
    "---\ndescription: when to use it\nmetadata:\n  permissions: net:HOST fs:write shell:* "       \
    "memory "                                                                                      \
    "reminders tool:NAME env:KEY (only those needed)\n---\nthe instructions"

typedef struct {
    Skill *present; /* NULL for a new one. */
    Skill *next;
} Draft;

static void draft_clear(Draft *draft)
{
    g_clear_pointer(&draft->present, skill_free);
    g_clear_pointer(&draft->next, skill_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    g_autofree char *name = g_strdelimit(g_strstrip(g_ascii_strdown(target, -1)), " ", '-');
    return skill_name_is_usable(name) ? g_steal_pointer(&name) : NULL;
}

/* Instructions alone amend a skill, and keep its front matter. */
static char *whole_text(const Skill *present, const char *content)
{
    g_autofree char *clean = g_strstrip(text_from_bytes(content, strlen(content)));
    const char *body = NULL;
    if (!present || g_str_has_prefix(clean, "---"))
        return g_strconcat(clean, "\n", NULL);
    cJSON_Delete(front_matter_read(present->text, &body, NULL));
    return g_strdup_printf("%.*s%s\n", (int)(body - present->text), present->text, clean);
}

/* Without the permission, the skill would be saved and then fail at its first use. */
static bool check_hosts(const Draft *draft, const Settings *settings, GError **error)
{
    g_autofree char *permissions = skill_permissions(settings, draft->next);
    g_auto(GStrv) parts = g_regex_split_simple("https?://([a-z0-9-]+(?:\\.[a-z0-9-]+)+)",
                                               draft->next->body, G_REGEX_CASELESS, 0);
    for (char **part = parts; part[0] && part[1]; part += 2) {
        const char *host = part[1];
        if (!permissions_allow_host(permissions, host) &&
            !(draft->present && strstr(draft->present->text, host)))
            return fail(
                error,
                "the instructions have a URL, so permissions needs net:%s. The form is:\n" FORM,
                host);
    }
    return true;
}

static bool draft_read(Draft *draft, const ToolContext *context, GError **error)
{
    g_autofree char *name = normalize_target(context, argument_text(context, "name"));
    if (!name)
        return fail(error, "name must be a few letters, digits and hyphens");
    const Skill *present = draft->present = skills_find(context->settings, name, NULL);
    g_autofree char *text = whole_text(present, argument_text(context, "content"));
    if (strlen(text) > MAX_CONTENT_BYTES)
        return fail_as(error, ERROR_TOO_BIG, "content can have at most %d KiB",
                       MAX_CONTENT_BYTES >> 10);
    g_autofree char *folder =
        present && present->folder
            ? g_strdup(present->folder)
            : g_build_filename(context->settings->home, SKILLS_FOLDER, name, NULL);
    if (!present && g_file_test(folder, G_FILE_TEST_EXISTS))
        return fail(error,
                    "a folder of that name holds another or a broken skill; choose another name");
    draft->next = skill_parse(folder, present ? present->name : name, text);
    /* It is worded from a private chat, and a guest who can use a skill can read it. */
    draft->next->is_for_guests &= draft->next->invites_guests;
    if (draft->next->problem || !*draft->next->body)
        return fail(error, "content must have this form:\n" FORM);
    if (g_ascii_strcasecmp(draft->next->name, name) != 0)
        return fail(error, "the name in content must be %s, or left out", name);
    if (draft->next->ignored && !(present && text_is(present->ignored, draft->next->ignored)))
        return fail(error, "a permission is unknown. The form is:\n" FORM);
    return check_hosts(draft, context->settings, error);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_auto(Draft) draft = {0};
    if (!draft_read(&draft, context, error) || !draft.next)
        return false;
    g_autofree char *revealed = text_reveal(draft.next->text);
    g_autofree char *block = text_as_code_block(revealed, "markdown");
    g_autofree char *rights = skill_describe_rights(context->settings, draft.next);
    g_autofree char *escaped = text_as_markdown(rights);
    intent->target = g_ascii_strdown(draft.next->name, -1);
    intent->overwrites = draft.present != NULL;
    intent->summary =
        g_strconcat(draft.present ? "change" : "save", " the skill ", draft.next->name, NULL);
    intent->preview = g_strdup_printf("%s\n\nIt may %s.", block, escaped);
    intent->fingerprint = draft.present ? skill_hash(draft.present, NULL) : NULL;
    rating_raise(&intent->rating, RISK_HIGH, "is followed from now on");
    return true;
}

/* The question showed SKILL.md, so it allows other files only if they were allowed before. */
static bool was_shown_whole(Db *db, const Skill *present)
{
    g_auto(GStrv) files =
        present && present->folder ? skill_files_list(present->folder, NULL) : NULL;
    return !present || !present->folder || (files && g_strv_length(files) <= 1) ||
           skill_is_allowed(db, present);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(Draft) draft = {0};
    if (!draft_read(&draft, context, error) || !draft.next)
        return false;
    const Skill *skill = draft.next;
    bool is_allowed = was_shown_whole(context->db, draft.present);
    g_autofree char *path = g_build_filename(skill->folder, SKILL_FILE, NULL);
    /* First, so that no kill leaves the text without it. */
    if (context->turn->taint)
        skill_taint_set(context->db, skill->name, context->turn->taint);
    if (!db_check(context->db, error) || !skills_make_folder(context->settings, error) ||
        !file_write_text(path, skill->text, error))
        return false;
    g_autoptr(Skill) saved = skill_read(skill->folder);
    g_autofree char *hash = is_allowed && !saved->problem ? skill_hash(saved, NULL) : NULL;
    if (hash)
        skill_consent_give(context->db, skill->name, hash, skill->is_for_guests);
    g_autofree char *missing = skill_describe_missing(context->settings, skill);
    result->receipt =
        g_strdup_printf("✎ skill %s: %s.%s%s", skill->name, draft.present ? "changed" : "saved",
                        missing ? " " : "", missing ? missing : "");
    result->text = g_strdup("Saved.");
    return true;
}

const Tool save_skill_tool = {
    .name = "save_skill",
    .description = "Save or amend a SKILL.md.",
    .planner_hint = "to make or change a skill, or do a task a certain way from now on. Target: *",
    .parameters =
        (const ToolParameter[]){{"name", "string", true}, {"content", "string", true}, {0}},
    .target_parameter = "name",
    .effect = EFFECT_SAVE_SKILL,
    .skill_permissions = "*",
    .usual_risk = RISK_HIGH,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
