#include "tools/shared/event_call.h"

static EventWish wish_of(const cJSON *arguments)
{
    return (EventWish){.id = json_text(arguments, "id"), .deletes = true};
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    return event_call_inspect(context, wish_of(arguments), intent, error);
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                const Intent *intent, ToolResult *result, GError **error)
{
    return event_call_run(context, wish_of(arguments), intent, result, error);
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
