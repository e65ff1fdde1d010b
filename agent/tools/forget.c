#include "memory/fact_changes.h"
#include "memory/undo.h"
#include "tools/tool.h"

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    FactRequest request = {context->chat, .text = argument_text(context, "fact")};
    intent->target = facts_describe_match(context->db, context->settings, &request, error);
    if (!intent->target)
        return false;
    intent->overwrites = true;
    intent->summary = g_strdup_printf("forget \"%s\"", intent->target);
    intent->fingerprint = g_strdup(intent->target);
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    FactRequest request = {context->chat, context->turn->id, argument_text(context, "fact")};
    g_autoptr(GPtrArray) edits = facts_forget_one(context->db, context->settings, &request, error);
    if (!edits)
        return false;
    result->receipt = fact_edits_receipt(edits);
    result->text = g_strdup("Forgotten. It stays in old messages unless the owner sends /forget "
                            "and its words.");
    return true;
}

static char *normalize_target(const ToolContext *context, const char *target)
{
    return facts_describe_match(context->db, context->settings,
                                &(FactRequest){context->chat, .text = target}, NULL);
}

const Tool forget_tool = {
    .name = "forget",
    .description = "Forget a fact.",
    .parameters = (const ToolParameter[]){{"fact", "string", true}, {0}},
    .planner_hint = "to forget a fact. Target: the fact.",
    .target_parameter = "fact",
    .is_transactional = true,
    .effect = EFFECT_FACT,
    .skill_permissions = "memory",
    .undo = memory_undo_turn,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
