#include "base/text.h"
#include "schedule/said_at.h"
#include "schedule/schedule.h"
#include "schedule/undo.h"
#include "store/people.h"
#include "tools/shared/job_terms.h"
#include "tools/shared/reminder_intent.h"

#include <string.h>

typedef struct {
    Reminder *reminder;
    When when;
    Intent terms; /* A job's new permissions, and their rating. */
    char *permissions;
    ScheduleRequest request;
} Amendment;

static void clear_change(Amendment *change)
{
    when_clear(&change->when);
    intent_clear(&change->terms);
    g_free(change->permissions);
    g_clear_pointer(&change->reminder, reminder_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Amendment, clear_change)

static bool read_time(const ToolContext *context, Amendment *change, GError **error)
{
    const Reminder *reminder = change->reminder;
    const char *at = argument_text(context, "at"), *repeat = argument_text(context, "repeat");
    if (!text_is_set(at) && !text_is_set(repeat)) {
        change->when =
            (When){g_strdup(reminder->start), g_strdup(reminder->repeat), reminder->due_at};
        return text_is_set(argument_text(context, "text")) || change->permissions ||
               fail(error, "give what is to change");
    }
    When old = {reminder->start, reminder->repeat, reminder->due_at};
    return when_change(&old, at, repeat, context->zone, said_at_turn(context->db, context->turn),
                       &change->when, error);
}

/* A job's permissions as a model would give them, less the one for its watch. */
static cJSON *entries_of(const Reminder *job)
{
    cJSON *entries = cJSON_CreateArray();
    g_autoptr(cJSON) permissions = json_parse(job->permissions, -1, NULL);
    JSON_EACH (permission, permissions) {
        const char *target = json_text(permission, "target");
        g_autofree char *entry = g_strjoin(" ", json_text(permission, "tool"), target, NULL);
        if (!target || !text_is(target, job->watch_url))
            cJSON_AddItemToArray(entries, cJSON_CreateString(entry));
    }
    return entries;
}

static bool read_terms(const ToolContext *context, Amendment *change, GError **error)
{
    const Reminder *job = change->reminder;
    const char *watch = argument_text(context, "watch");
    const cJSON *allow = json_first(json_get(context->arguments, "allow"))
                             ? json_get(context->arguments, "allow")
                             : NULL;
    change->request.permissions = job->permissions;
    change->request.watch_url = job->watch_url;
    if (!text_is_set(watch) && !allow)
        return true;
    if (!job->permissions)
        return fail(error, "only a job has allow and watch");
    watch = text_is_set(watch) ? watch : job->watch_url;
    g_autoptr(cJSON) old = entries_of(job);
    if (!job_terms_read(context, watch, allow ? allow : old, &change->terms, error))
        return false;
    change->request.permissions = change->permissions = json_print(change->terms.permissions);
    change->request.watch_url = job_terms_watch(watch, change->terms.permissions);
    return true;
}

static bool read_change(const ToolContext *context, Amendment *change, GError **error)
{
    const Reminder *reminder = change->reminder = schedule_find_own(
        context->db, context->settings, context->chat, argument_int(context, "id"), error);
    if (!reminder)
        return false;
    const char *text = argument_text(context, "text");
    bool is_reworded = text_is_set(text) && !text_is(text, reminder->text);
    const char *taint = context->turn->taint && reminder->from_chat_id
                            ? "a reminder from another chat"
                            : context->turn->taint;
    change->request = (ScheduleRequest){.is_guest = context->is_guest,
                                        .turn_id = context->turn->id,
                                        .text = is_reworded ? text : reminder->text,
                                        .taint = is_reworded ? taint : reminder->taint,
                                        .when = &change->when,
                                        .zone = context->zone};
    /* It would arrive under their name. */
    if (is_reworded && reminder->from_chat_id &&
        !person_has_chat(context->db, context->settings, context->chat, reminder->from_chat_id))
        return fail(error, "someone else worded that reminder; cancel it and set a new one");
    return read_terms(context, change, error) && read_time(context, change, error) &&
           (!change->request.watch_url || change->when.repeat ||
            fail(error, "a watch must repeat")) &&
           schedule_check_text(&change->request, error);
}

/* The question shows all its permissions, and the rules judge those that are new. */
static void describe_job(Amendment *change, Intent *intent)
{
    const char *all = change->request.permissions;
    intent->effect = EFFECT_JOB;
    intent->rating = change->terms.rating;
    change->terms.rating = (Rating){0};
    rating_raise(&intent->rating, RISK_HIGH, "runs later, with nobody watching");
    intent->preview = job_terms_preview(&change->request);
    intent->fingerprint = text_hash(all, strlen(all));
    intent->permissions = cJSON_CreateArray();
    JSON_EACH (permission, change->terms.permissions) {
        g_autofree char *printed = json_print(permission);
        if (!strstr(change->reminder->permissions, printed))
            cJSON_AddItemToArray(intent->permissions, cJSON_Duplicate(permission, true));
    }
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_auto(Amendment) change = {0};
    if (!read_change(context, &change, error))
        return false;
    const Reminder *reminder = change.reminder;
    bool is_theirs =
        !person_has_chat(context->db, context->settings, context->chat, reminder->chat_id);
    g_autoptr(Chat) recipient = is_theirs ? chat_get(context->db, reminder->chat_id) : NULL;
    g_autofree char *time = when_describe(change.when.due_at, change.when.repeat, context->zone);
    intent->overwrites = true;
    intent->thing = g_strdup_printf("%" G_GINT64_FORMAT, reminder->id);
    intent->summary = g_strdup_printf("change %s #%" G_GINT64_FORMAT ", due %s",
                                      schedule_noun(reminder), reminder->id, time);
    if (reminder->permissions && change.request.permissions)
        describe_job(&change, intent);
    else
        reminder_intent_describe(intent, recipient, change.request.text);
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(Amendment) change = {0};
    if (!read_change(context, &change, error))
        return false;
    result->text = schedule_change(context->db, change.reminder, &change.request);
    result->receipt = reminder_receipt(result->text, change.request.text, NULL);
    /* The receipt will stand in the conversation. */
    result->taint = context->turn->taint ? NULL : g_strdup(change.request.taint);
    result->thing = g_strdup(context->intent->thing);
    return true;
}

static const ToolParameter parameters[] = {{"id", "integer", true},
                                           {"text", "string"},
                                           {"at", "string"},
                                           {"repeat", "string"},
                                           {"allow", "array", false},
                                           {"watch", "string"},
                                           {0}};

const Tool change_reminder_tool = {
    .name = "change_reminder",
    .description = "Edit a reminder or job.",
    .planner_hint = "to move or reword a reminder or job.",
    .guest_description = "Edit a reminder. Give only what changes.",
    .parameters = parameters,
    .is_transactional = true,
    .effect = EFFECT_REMINDER,
    .skill_permissions = "reminders",
    .undo = schedule_undo_turn,
    .inspect = inspect,
    .run = run,
};
