#include "base/text.h"
#include "schedule/schedule.h"
#include "tools/tool.h"

static bool inspect(G_GNUC_UNUSED const ToolContext *context, Intent *intent,
                    G_GNUC_UNUSED GError **error)
{
    intent->summary = g_strdup("list the reminders");
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) pending =
        schedule_seen_by(context->db, context->settings, context->chat->id, context->is_guest);
    g_autoptr(GString) list = g_string_new(NULL);
    ARRAY_EACH (const Reminder, reminder, pending) {
        bool is_here = reminder->chat_id == context->chat->id;
        g_autofree char *line = schedule_describe(reminder, context->zone);
        g_string_append_printf(list, "%s%s\n", line,
                               is_here                  ? ""
                               : reminder->from_chat_id ? " (for someone else)"
                                                        : " (in another chat)");
        if (!result->taint)
            result->taint = g_strdup(reminder->taint);
    }
    result->text = list->len ? text_take(&list) : g_strdup("No reminders are set.");
    return true;
}

const Tool list_reminders_tool = {
    .name = "list_reminders",
    .description = "List reminders and jobs.",
    .guest_description = "List this chat's reminders.",
    .is_transactional = true,
    .effect = EFFECT_LOOK,
    .skill_permissions = "reminders",
    .inspect = inspect,
    .run = run,
};
