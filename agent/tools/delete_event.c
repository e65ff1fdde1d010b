#include "tools/shared/event_call.h"

static EventWish wish_of(const cJSON *arguments)
{
    return (EventWish){.id = json_text(arguments, "id"), .deletes = true};
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    return event_call_inspect(context, wish_of(context->arguments), intent, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    return event_call_run(context, wish_of(context->arguments), result, error);
}

const Tool delete_event_tool = {
    .name = "delete_event",
    .description = "Cancel a calendar event.",
    .planner_hint = "to cancel a calendar event.",
    .parameters = (const ToolParameter[]){{"id", "string", true}, {0}},
    .is_offered = event_call_is_offered,
    .effect = EFFECT_EVENT,
    .undo = calendar_undo_turn,
    .inspect = inspect,
    .run = run,
};
