#include "base/clock.h"
#include "base/text.h"
#include "schedule/schedule.h"
#include "tools/tool.h"

static bool read_request(const ToolContext *context, const cJSON *arguments, When *when,
                         ScheduleRequest *request, GError **error)
{
    *request = (ScheduleRequest){.chat_id = context->chat->id,
                                 .is_guest = context->is_guest,
                                 .turn_id = context->turn->id,
                                 .text = json_text(arguments, "text"),
                                 .taint = context->turn->taint,
                                 .when = when,
                                 .zone = context->zone};
    return when_parse(json_text(arguments, "at"), json_text(arguments, "repeat"), context->zone,
                      clock_now(), when, error);
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    g_auto(When) when = {0};
    ScheduleRequest request;
    if (!read_request(context, arguments, &when, &request, error) ||
        !schedule_check(context->db, &request, error))
        return false;
    g_autofree char *time = when_describe(when.due_at, when.repeat, context->zone);
    intent->summary = g_strconcat("set a reminder for ", time, NULL);
    intent->preview = text_as_code_block(request.text, "");
    return true;
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                G_GNUC_UNUSED const Intent *intent, ToolResult *result, GError **error)
{
    g_auto(When) when = {0};
    ScheduleRequest request;
    if (read_request(context, arguments, &when, &request, error))
        result->text = schedule_set(context->db, &request, clock_now(), error);
    result->receipt = g_strdup(result->text);
    return result->text != NULL;
}

static const ToolParameter parameters[] = {
    {"text", "string", true},
    {"at", "string", true, "Local HH:MM, YYYY-MM-DDTHH:MM, friday 17:00 or +20m"},
    {"repeat", "string", false,
     "once, unless asked for daily, weekdays, weekly, monthly or yearly"},
    {0},
};

#define DESCRIPTION "Send this chat a reminder later."

const Tool set_reminder_tool = {
    .name = "set_reminder",
    .description = DESCRIPTION,
    .planner_hint = "to remind the owner at some time.",
    .guest_description = DESCRIPTION,
    .parameters = parameters,
    .is_transactional = true,
    .effect = EFFECT_REMINDER,
    .skill_permissions = "*",
    .job = {true},
    .undo = tool_undo_schedule,
    .inspect = inspect,
    .run = run,
};
