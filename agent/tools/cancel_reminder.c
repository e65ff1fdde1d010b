#include "base/text.h"
#include "schedule/schedule.h"
#include "schedule/undo.h"
#include "tools/shared/reminder_intent.h"

static Reminder *find(const ToolContext *context, GError **error)
{
    return schedule_find_own(context->db, context->settings, context->chat,
                             argument_int(context, "id"), error);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autoptr(Reminder) reminder = find(context, error);
    if (!reminder)
        return false;
    g_autofree char *line = schedule_describe(reminder, context->zone);
    intent->overwrites = true;
    intent->thing = g_strdup_printf("%" G_GINT64_FORMAT, reminder->id);
    intent->summary =
        g_strdup_printf("cancel %s #%" G_GINT64_FORMAT, schedule_noun(reminder), reminder->id);
    intent->preview = text_as_code_block(line, "");
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(Reminder) reminder = find(context, error);
    if (!reminder)
        return false;
    schedule_cancel(context->db, reminder, context->turn->id);
    result->text = g_strdup_printf("Cancelled %s #%" G_GINT64_FORMAT ".", schedule_noun(reminder),
                                   reminder->id);
    result->receipt = reminder_receipt(result->text, reminder->text, NULL);
    /* The receipt will stand in the conversation. */
    result->taint = context->turn->taint ? NULL : g_strdup(reminder->taint);
    return true;
}

static const ToolParameter parameters[] = {{"id", "integer", true}, {0}};

const Tool cancel_reminder_tool = {
    .name = "cancel_reminder",
    .description = "Cancel a reminder or job.",
    .planner_hint = "to cancel a reminder or job.",
    .guest_description = "Cancel a reminder.",
    .parameters = parameters,
    .is_transactional = true,
    .effect = EFFECT_REMINDER,
    .skill_permissions = "reminders",
    .job = {true, .words = "cancel reminders and jobs"},
    .undo = schedule_undo_turn,
    .inspect = inspect,
    .run = run,
};
