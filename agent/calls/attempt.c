#include "calls/attempt.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "calls/arguments.h"
#include "safety/addresses.h"
#include "skills/skills.h"

#include <string.h>

Attempt *attempt_of(Call *call)
{
    Attempt *attempt = g_new0(Attempt, 1);
    attempt->call = call;
    return attempt;
}

Attempt *attempt_new(const Pipeline *pipeline, const char *name, const char *arguments)
{
    g_autofree char *unwrapped = toolbox_unwrap(pipeline->toolbox, &name, &arguments);
    Call *call = g_new(Call, 1);
    *call = (Call){.turn_id = pipeline->turn->id,
                   .invocation_id = pipeline->invocation_id,
                   .at = clock_now(),
                   .tool = text_one_line(name, ATTEMPT_MAX_SUMMARY_BYTES),
                   .arguments = g_strdup(arguments),
                   .summary = g_strdup("an invalid call"),
                   .is_guest = pipeline->context.is_guest,
                   .turn_taint = g_strdup(pipeline->turn->taint)};
    return attempt_of(call);
}

void attempt_free(Attempt *attempt)
{
    g_clear_pointer(&attempt->call, call_free);
    cJSON_Delete(attempt->arguments);
    intent_clear(&attempt->intent);
    g_free(attempt->unusual);
    g_clear_pointer(&attempt->image, g_bytes_unref);
    g_free(attempt);
}

/* Small models call a skill as if it were a tool. */
static bool fail_unknown_tool(const ToolContext *context, const char *name, GError **error)
{
    g_autofree char *hyphenated = g_strdelimit(g_strdup(name), "_", '-');
    g_autoptr(Skill) skill =
        context->is_guest ? NULL : skills_find(context->settings, hyphenated, NULL);
    return skill ? fail(error, "that is a skill: call use_skill with the name %s", skill->name)
                 : fail(error, "there is no tool \"%s\" in this chat", name);
}

/* Data can leave in a URL, whoever fetches it. */
static void take_urls_as_fetch(Attempt *attempt)
{
    Intent *intent = &attempt->intent;
    g_auto(GStrv) addresses = addresses_in_json(attempt->arguments);
    for (char **address = addresses; *address; address++) {
        if (!address_is_url(*address))
            continue;
        intent->effect = intent->effect == EFFECT_LOOK ? EFFECT_FETCH : EFFECT_MCP;
        text_replace(&intent->target, *address);
    }
}

static bool describe(const Pipeline *pipeline, Attempt *attempt, GError **error)
{
    Call *call = attempt->call;
    const Tool *tool = attempt->tool;
    Intent *intent = &attempt->intent;
    g_free(call->arguments);
    call->arguments = json_print(attempt->arguments);
    if (!tool_inspect(tool, &pipeline->context, attempt->arguments, intent, error))
        return false;
    if (intent->is_open_world)
        take_urls_as_fetch(attempt);
    g_free(call->summary);
    call->summary = text_one_line(intent->summary, ATTEMPT_MAX_SUMMARY_BYTES);
    call->is_effect = intent->effect != EFFECT_LOOK;
    /* An invitation has gone at once, unlike a reminder for someone else. */
    call->is_undoable = tool->undo && !(intent->effect == EFFECT_EVENT && intent->recipients);
    call->goes_out = tool->delivers || intent_goes_out(intent);
    return true;
}

bool attempt_inspect(const Pipeline *pipeline, Attempt *attempt, GError **error)
{
    Call *call = attempt->call;
    attempt->tool = toolbox_find(pipeline->toolbox, call->tool);
    if (!attempt->tool)
        return fail_unknown_tool(&pipeline->context, call->tool, error);
    g_autoptr(cJSON) schema = tool_schema(attempt->tool);
    attempt->arguments = arguments_parse(call->arguments, schema, error);
    if (!attempt->arguments)
        return false;
    if (!call->identity) {
        g_autofree char *printed = json_print(attempt->arguments);
        g_autofree char *whole = g_strconcat(call->tool, printed, NULL);
        call->identity = text_hash(whole, strlen(whole));
    }
    return describe(pipeline, attempt, error);
}

bool attempt_retarget(const Pipeline *pipeline, Attempt *attempt, const char *target,
                      GError **error)
{
    cJSON *argument =
        cJSON_GetObjectItemCaseSensitive(attempt->arguments, attempt->tool->target_parameter);
    cJSON_SetValuestring(argument, target);
    return describe(pipeline, attempt, error);
}

GStrv attempt_addresses(const Attempt *attempt)
{
    const Intent *intent = &attempt->intent;
    if (intent->effect == EFFECT_MCP)
        return addresses_in_json(attempt->arguments);
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    for (char **recipient = intent->recipients; recipient && *recipient; recipient++) {
        g_autofree char *normal = address_normalize(*recipient);
        g_strv_builder_add(addresses, normal);
    }
    g_auto(GStrv) permitted = addresses_in_json(intent->permissions);
    g_strv_builder_addv(addresses, (const char **)permitted);
    return g_strv_builder_end(addresses);
}

void attempt_settle(const Pipeline *pipeline, Attempt *attempt, CallState state,
                    const char *verdict)
{
    Call *call = attempt->call;
    call_move(pipeline->context.db, call, state, verdict);
    log_info("  tool %s: %s (%s)", call->tool, call->summary, call_state_names[state]);
}

void attempt_reject(const Pipeline *pipeline, Attempt *attempt, const char *problem)
{
    text_replace(&attempt->call->result, problem);
    attempt_settle(pipeline, attempt, CALL_INVALID, "the call was wrong");
}
