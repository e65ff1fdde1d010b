#include "base/clock.h"
#include "base/text.h"
#include "mail/watch.h"
#include "schedule/said_at.h"
#include "schedule/undo.h"
#include "tools/shared/job_terms.h"
#include "tools/shared/reminder_intent.h"

#include <string.h>

#define DEFAULT_WATCH_REPEAT "hourly"
#define DEFAULT_MAIL_REPEAT "15m"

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

static bool read_job(const ToolContext *context, const Intent *intent, Job *job, GError **error)
{
    const char *watch = argument_text(context, "watch"), *repeat = argument_text(context, "repeat");
    bool watches = text_is_set(watch), watches_mail = mail_watch_query(watch) != NULL;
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
        .watch_url = job_terms_watch(watch, intent->permissions),
    };
    return when_parse(argument_text(context, "at"), repeat, context->zone,
                      said_at_turn(context->db, context->turn), &job->when, error) &&
           (!watches || job->when.repeat || fail(error, "a watch must repeat"));
}

static char *normalize_target(G_GNUC_UNUSED const ToolContext *context, const char *target)
{
    return text_one_line(target, strlen(target));
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->target = normalize_target(context, argument_text(context, "prompt"));
    rating_raise(&intent->rating, RISK_HIGH, "runs later, with nobody watching");
    g_auto(Job) job = {0};
    if (!job_terms_read(context, argument_text(context, "watch"),
                        json_get(context->arguments, "allow"), intent, error) ||
        !read_job(context, intent, &job, error) ||
        !schedule_check(context->db, &job.request, error))
        return false;
    intent->summary = g_strdup("schedule a job");
    intent->preview = job_terms_preview(&job.request);
    intent->fingerprint = text_hash(job.permissions, strlen(job.permissions));
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(Job) job = {0};
    if (!read_job(context, context->intent, &job, error) ||
        !(result->text = schedule_set(context->db, &job.request, clock_now(), error)))
        return false;
    result->receipt = reminder_receipt(result->text, job.request.text, NULL);
    result->thing = g_strdup_printf("%" G_GINT64_FORMAT, schedule_id(context->db, &job.request));
    return true;
}

static const ToolParameter parameters[] = {
    {"prompt", "string", true},
    {"at", "string"},
    {"repeat", "string"},
    {"allow", "array", false, "Each \"TOOL exact-target\""},
    {"watch", "string", false, "URL or mail:QUERY; runs on news"},
    {0},
};

const Tool schedule_job_tool = {
    .name = "schedule_job",
    .description = "Run a prompt later.",
    .planner_hint = "to run a job: work to be done later or regularly. Target: what to do.",
    .parameters = parameters,
    .target_parameter = "prompt",
    .usual_risk = RISK_HIGH,
    .is_transactional = true,
    .effect = EFFECT_JOB,
    .undo = schedule_undo_turn,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
