#include "base/text.h"
#include "schedule/said_at.h"
#include "schedule/schedule.h"
#include "store/people.h"
#include "tools/reminder_intent.h"

typedef struct {
    Reminder *reminder;
    When when;
    ScheduleRequest request;
} Change;

static void clear_change(Change *change)
{
    when_clear(&change->when);
    g_clear_pointer(&change->reminder, reminder_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Change, clear_change)

static bool read_time(const ToolContext *context, const cJSON *arguments, Change *change,
                      GError **error)
{
    const Reminder *reminder = change->reminder;
    const char *at = json_text(arguments, "at"), *repeat = json_text(arguments, "repeat");
    if (!text_is_set(at) && !text_is_set(repeat)) {
        change->when =
            (When){g_strdup(reminder->start), g_strdup(reminder->repeat), reminder->due_at};
        return text_is_set(json_text(arguments, "text")) ||
               fail(error, "give the new text, at or repeat");
    }
    When old = {reminder->start, reminder->repeat, reminder->due_at};
    return when_change(&old, at, repeat, context->zone, said_at_turn(context->db, context->turn),
                       &change->when, error) &&
           (!reminder->watch_url || change->when.repeat || fail(error, "a watch must repeat"));
}

static bool read_change(const ToolContext *context, const cJSON *arguments, Change *change,
                        GError **error)
{
    const Reminder *reminder = change->reminder = schedule_find_own(
        context->db, context->settings, context->chat, json_int(arguments, "id"), error);
    if (!reminder)
        return false;
    const char *text = json_text(arguments, "text");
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
    return read_time(context, arguments, change, error) &&
           schedule_check_text(&change->request, error);
}

/* A job's new prompt runs with its old permissions, so the question shows them again. */
static void describe_job(const Reminder *job, Intent *intent)
{
    intent->effect = EFFECT_JOB;
    rating_raise(&intent->rating, RISK_HIGH, "runs later, with nobody watching");
    g_autoptr(cJSON) permissions = json_parse(job->permissions, -1, NULL);
    g_autoptr(GString) list = g_string_new("read your files, notes and history");
    JSON_EACH (permission, permissions) {
        const char *target = json_text(permission, "target");
        g_string_append_printf(list, "\n%s %s", json_text(permission, "tool"),
                               target ? target : "");
    }
    g_autofree char *block = text_as_code_block(list->str, "");
    g_autofree char *prompt = g_steal_pointer(&intent->preview);
    intent->preview = g_strdup_printf("%s\n\nAs before, it may:\n\n%s", prompt, block);
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    g_auto(Change) change = {0};
    if (!read_change(context, arguments, &change, error))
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
    reminder_intent_describe(intent, recipient, change.request.text);
    if (reminder->permissions)
        describe_job(reminder, intent);
    return true;
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                const Intent *intent, ToolResult *result, GError **error)
{
    g_auto(Change) change = {0};
    if (!read_change(context, arguments, &change, error))
        return false;
    result->text = schedule_change(context->db, change.reminder, &change.request);
    result->receipt = g_strdup(result->text);
    result->thing = g_strdup(intent->thing);
    return true;
}

static const ToolParameter parameters[] = {
    {"id", "integer", true}, {"text", "string"}, {"at", "string"}, {"repeat", "string"}, {0}};

const Tool change_reminder_tool = {
    .name = "change_reminder",
    .description = "Edit a reminder or job. Give only what changes.",
    .planner_hint = "to move or reword a reminder or job.",
    .guest_description = "Edit a reminder. Give only what changes.",
    .parameters = parameters,
    .is_transactional = true,
    .effect = EFFECT_REMINDER,
    .skill_permissions = "reminders",
    .undo = tool_undo_schedule,
    .inspect = inspect,
    .run = run,
};
