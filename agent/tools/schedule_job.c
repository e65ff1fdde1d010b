/* A job runs with nobody watching, so its question shows all that it will ever be allowed. */
#include "base/clock.h"
#include "base/text.h"
#include "mail/watch.h"
#include "schedule/schedule.h"
#include "tools/toolbox.h"

#include <string.h>

#define MAX_PERMISSIONS 10
#define MAX_PERMISSION_BYTES 1000
#define DEFAULT_WATCH_REPEAT "hourly"
#define DEFAULT_MAIL_REPEAT "15m"

/* The owner answers for the later call now, so the question carries that call's reasons. */
static bool rate_ahead(const ToolContext *context, const Tool *tool, const char *target,
                       Rating *rating, GError **error)
{
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    json_add_text(arguments, tool->target_parameter, target);
    g_auto(Intent) later = {tool->effect};
    if (!tool->inspect(tool, context, arguments, &later, error))
        return false;
    g_auto(GStrv) reasons = g_strsplit(later.rating.reasons ? later.rating.reasons : "", "\n", -1);
    for (char **reason = reasons; *reason; reason++)
        rating_raise(rating, later.rating.risk, "%s", *reason);
    return true;
}

/* Returns the permission's target in normal form. */
static char *read_target(const ToolContext *context, const Tool *tool, const char *typed,
                         Rating *rating, GError **error)
{
    bool is_any = text_is(typed, "*");
    if (is_any && tool->job.any)
        return g_strdup(typed);
    g_autofree char *target = *typed && !is_any ? tool->normalize_target(context, typed) : NULL;
    if (!target)
        fail(error, "allow needs \"%s\" followed by the exact %s", tool->name, tool->job.target);
    else if (!tool->job.is_whole_call || rate_ahead(context, tool, target, rating, error))
        return g_steal_pointer(&target);
    return NULL;
}

static bool add_permission(const ToolContext *context, const Toolbox *toolbox, const char *entry,
                           Intent *intent, GError **error)
{
    if (strlen(entry) > MAX_PERMISSION_BYTES)
        return fail(error, "a permission can have %d bytes at most", MAX_PERMISSION_BYTES);
    g_autofree char *trimmed = g_strstrip(g_strdup(entry));
    g_autofree char *name = g_strndup(trimmed, strcspn(trimmed, " :"));
    const char *typed = trimmed + strlen(name) + strspn(trimmed + strlen(name), " :");
    const Tool *tool = toolbox_find(toolbox, name);
    if (!tool)
        return fail(error, "each entry of allow starts with a tool's exact name");
    if (tool->effect == EFFECT_LOOK || tool->effect == EFFECT_USE_SKILL)
        return true;
    if (!tool->job.is_allowed)
        return fail(error, "a job can never use %s; its reply comes to this chat", name);
    if (tool->schema && *typed)
        return fail(error, "allow an MCP tool by its name alone");

    g_autofree char *target = NULL;
    if (tool->job.target && !(target = read_target(context, tool, typed, &intent->rating, error)))
        return false;
    JSON_EACH (known, intent->permissions)
        if (text_is(json_text(known, "tool"), name) && text_is(json_text(known, "target"), target))
            return true;
    cJSON *permission = json_append_object(intent->permissions);
    json_add_text(permission, "tool", name);
    json_add_text(permission, "target", target);
    return true;
}

static bool check_mail_watch(const ToolContext *context, const char *text, GError **error)
{
    if (!mail_is_set_up(context->settings))
        return fail(error, "mail is not set up; the owner can do that with `cronclaw init`");
    g_autoptr(MailQuery) query =
        mail_query_parse(text, false, NULL, context->zone, clock_now(), error);
    return query != NULL;
}

/* The watched URL, if there is one, comes first. */
static bool read_permissions(const ToolContext *context, const cJSON *arguments, Intent *intent,
                             GError **error)
{
    const char *watch = json_text(arguments, "watch");
    const cJSON *allow = json_get(arguments, "allow");
    if (cJSON_GetArraySize(allow) > MAX_PERMISSIONS)
        return fail(error, "a job can have %d permissions at most", MAX_PERMISSIONS);
    g_autoptr(Toolbox) toolbox = toolbox_open(context->settings, context->db, false, SIZE_MAX);
    intent->permissions = cJSON_CreateArray();
    if (mail_watch_query(watch)) {
        if (!check_mail_watch(context, mail_watch_query(watch), error))
            return false;
    } else if (text_is_set(watch)) {
        g_autofree char *entry =
            g_strconcat(toolbox_with_effect(EFFECT_FETCH)->name, " ", watch, NULL);
        if (!add_permission(context, toolbox, entry, intent, error))
            return false;
        if (text_is(json_text(json_first(intent->permissions), "target"), "*"))
            return fail(error, "watch needs an exact URL");
    }
    JSON_EACH (entry, allow)
        if (!add_permission(context, toolbox, cJSON_GetStringValue(entry), intent, error))
            return false;
    return true;
}

typedef struct {
    When when;
    char *permissions;
    ScheduleRequest request;
} Job;

static void clear_job(Job *job)
{
    when_clear(&job->when);
    g_free(job->permissions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static bool read_job(const ToolContext *context, const cJSON *arguments, const Intent *intent,
                     Job *job, GError **error)
{
    const char *watch = json_text(arguments, "watch"), *repeat = json_text(arguments, "repeat");
    bool watches = text_is_set(watch), watches_mail = mail_watch_query(watch) != NULL;
    if (watches && !watches_mail)
        watch = json_text(json_first(intent->permissions), "target");
    if (watches && !text_is_set(repeat))
        repeat = watches_mail ? DEFAULT_MAIL_REPEAT : DEFAULT_WATCH_REPEAT;
    job->permissions = json_print(intent->permissions);
    job->request = (ScheduleRequest){
        .chat_id = context->chat->id,
        .turn_id = context->turn->id,
        .text = intent->target,
        .taint = intent->taint,
        .when = &job->when,
        .zone = context->zone,
        .permissions = job->permissions,
        .watch_url = watches ? watch : NULL,
    };
    return when_parse(json_text(arguments, "at"), repeat, context->zone, clock_now(), &job->when,
                      error) &&
           (!watches || job->when.repeat || fail(error, "a watch must repeat"));
}

static void append_block(GString *preview, const char *heading, const char *text)
{
    g_autofree char *revealed = text_reveal(text);
    g_autofree char *block = text_as_code_block(revealed, "");
    g_string_append_printf(preview, "\n\n%s\n\n%s", heading, block);
}

static char *preview_of(const Job *job, const cJSON *permissions)
{
    g_autofree char *time = when_describe(job->when.due_at, job->when.repeat, job->request.zone);
    g_autoptr(GString) preview = g_string_new(NULL);
    g_string_printf(preview, "When: %s.", time);
    const char *mail_query = mail_watch_query(job->request.watch_url);
    if (mail_query)
        append_block(preview, "Only for new mail that matches:", *mail_query ? mail_query : "*");
    else if (job->request.watch_url)
        append_block(preview, "Only if this page has changed:", job->request.watch_url);
    append_block(preview, "Its prompt:", job->request.text);

    g_autoptr(GString) list = g_string_new("read your files, notes and history");
    JSON_EACH (permission, permissions) {
        const char *tool = json_text(permission, "tool");
        const char *target = json_text(permission, "target");
        g_string_append_printf(list, "\n%s: %s", tool,
                               text_is(target, "*") ? toolbox_built_in(tool)->job.any
                               : target             ? target
                                                    : "with any arguments");
    }
    append_block(preview, "All that it may do, without asking again:", list->str);
    return text_take(&preview);
}

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    return text_one_line(target, strlen(target));
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    intent->target = normalize_target(context, json_text(arguments, "prompt"));
    rating_raise(&intent->rating, RISK_HIGH, "runs later, with nobody watching");
    g_auto(Job) job = {0};
    if (!read_permissions(context, arguments, intent, error) ||
        !read_job(context, arguments, intent, &job, error) ||
        !schedule_check(context->db, &job.request, error))
        return false;
    intent->summary = g_strdup("schedule a job");
    intent->preview = preview_of(&job, intent->permissions);
    intent->fingerprint = text_hash(job.permissions, strlen(job.permissions));
    return true;
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                const Intent *intent, ToolResult *result, GError **error)
{
    g_auto(Job) job = {0};
    if (read_job(context, arguments, intent, &job, error))
        result->text = schedule_set(context->db, &job.request, clock_now(), error);
    result->receipt = g_strdup(result->text);
    result->thing = g_strdup_printf("%" G_GINT64_FORMAT, schedule_id(context->db, &job.request));
    return result->text != NULL;
}

static const ToolParameter parameters[] = {
    {"prompt", "string", true},
    {"at", "string"},
    {"repeat", "string", false, "Also 30m, 2h"},
    {"allow", "array", false, "Each \"TOOL exact-target\""},
    {"watch", "string", false, "URL or mail:QUERY. Runs only on news"},
    {0},
};

const Tool schedule_job_tool = {
    .name = "schedule_job",
    .description = "Run a prompt later. Times as in set_reminder.",
    .planner_hint = "to run a job: work to be done later or regularly. Target: what to do.",
    .parameters = parameters,
    .target_parameter = "prompt",
    .usual_risk = RISK_HIGH,
    .is_transactional = true,
    .effect = EFFECT_JOB,
    .undo = tool_undo_schedule,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
