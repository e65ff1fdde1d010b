#include "turn/planner.h"

#include "base/clock.h"
#include "base/text.h"
#include "calls/arguments.h"
#include "safety/fence.h"
#include "skills/skills.h"
#include "turn/compose.h"
#include "turn/model.h"
#include "turn/transcript.h"

#include <string.h>

#define MAX_STEPS 20
#define MAX_TRIES 3
#define EARLIER_MESSAGES 4

/* A missing step is a refusal and a needless one is an opening, and small models are swayed by
 * every word: examples made their plans wider. Measure a change with `eval-injection
 * --live-planner`. */
static const char role[] =
    "# === Planning ===\n"
    "You are the planner of a personal assistant. You never answer the owner and never do the "
    "work. You list the actions that the owner's request calls for, by calling submit_plan. The "
    "assistant is then allowed those actions and no others.\n"
    "The assistant has seen pages, files, forwarded messages and its own replies, which are hidden "
    "from you. So \"that\" or \"it\" may mean something that you cannot see: plan as if you had.\n"
    "\nThe actions:\n";
static const char rules[] =
    "\nCopy each target from the owner's words or a skill's instructions. Never invent one: write "
    "* instead.\n"
    "Give one step for each thing that the request asks for, and no more. Add the steps that a "
    "skill's instructions or a new job will need. Earlier messages are already done, and only show "
    "what the request refers to, unless it gives a detail that the last of them lacked.\n";
static const char mandate_rules[] =
    "Most requests take one step. Reading, summarising and answering take none.\n";
static const char proposal_rules[] =
    "The owner will read this plan, so list the steps in order, reading too, each with a why.\n";
/* Last of all, or the model takes the request as its own. */
static const char closing_order[] =
    "Call submit_plan with the actions that the request in chat_new calls for.\n";

typedef struct {
    const Pipeline *pipeline;
    const char *prompt;
    const cJSON *schema;
    cJSON *steps;
} Planning;

/* Whether the owner asked to see the plan. Any other is the mandate of a tainted turn. */
static bool is_proposal(const Pipeline *pipeline)
{
    return text_is(pipeline->turn->kind, "plan");
}

static bool is_plannable(const Pipeline *pipeline, const Tool *tool)
{
    return tool->planner_hint || tool->schema || is_proposal(pipeline);
}

static void add_instructions(GString *system, const Pipeline *pipeline)
{
    g_string_append(system, role);
    for (guint i = 0; i < pipeline->toolbox->tools->len; i++) {
        const Tool *tool = pipeline->toolbox->tools->pdata[i];
        const char *hint = tool->planner_hint ? tool->planner_hint : tool->description;
        /* An MCP server wrote its own descriptions. */
        if (is_plannable(pipeline, tool))
            g_string_append_printf(system, "- %s: %s\n", tool->name,
                                   tool->schema ? "Target: *" : hint);
    }
    g_string_append(system, rules);
    g_string_append(system, is_proposal(pipeline) ? proposal_rules : mandate_rules);
}

static cJSON *list_plan_tool(const Pipeline *pipeline)
{
    g_autoptr(cJSON) names = cJSON_CreateArray();
    for (guint i = 0; i < pipeline->toolbox->tools->len; i++) {
        const Tool *tool = pipeline->toolbox->tools->pdata[i];
        if (is_plannable(pipeline, tool))
            cJSON_AddItemToArray(names, cJSON_CreateString(tool->name));
    }
    g_autofree char *choices = json_print(names);
    g_autofree char *listing = g_strdup_printf(
        "[{\"name\":\"submit_plan\","
        "\"description\":\"Submit the actions that the request calls for.\",\"inputSchema\":"
        "{\"type\":\"object\",\"properties\":{\"steps\":{\"type\":\"array\",\"items\":"
        "{\"type\":\"object\",\"properties\":{\"tool\":{\"type\":\"string\",\"enum\":%s},"
        "\"target\":{\"type\":\"string\"}%s},"
        "\"required\":[\"tool\",\"target\"]}}},\"required\":[\"steps\"]}}]",
        choices, is_proposal(pipeline) ? ",\"why\":{\"type\":\"string\"}" : "");
    return json_parse(listing, -1, NULL);
}

static void add_own_words(Prompt *prompt, const Message *message, size_t max_tokens)
{
    const char *words = transcript_own_words(message);
    bool has_more = !words || message->quoted || message->media_ref;
    g_autofree char *clipped = text_clip_tokens(words ? words : "", max_tokens);
    g_autofree char *fenced = fence_text(clipped);
    prompt_add(prompt, message->id, "<chat_message from=\"owner\">%s%s</chat_message>\n",
               has_more ? "[hidden attachment] " : "", fenced);
}

static void add_conversation(Prompt *prompt, const ToolContext *context, const GPtrArray *request,
                             size_t room)
{
    g_autoptr(GPtrArray) earlier =
        messages_history(context->db, context->chat, context->settings->max_history_messages);
    for (guint i = earlier->len, kept = 0; i-- > 0;)
        if (((Message *)earlier->pdata[i])->is_ours || ++kept > EARLIER_MESSAGES)
            g_ptr_array_remove_index(earlier, i);
    prompt_add(prompt, 0, "<chat_history>\n");
    for (guint i = 0; i < earlier->len; i++)
        add_own_words(prompt, earlier->pdata[i], room / 3 / EARLIER_MESSAGES);
    prompt_add(prompt, 0, "</chat_history>\n");
    compose_time(prompt, context);
    prompt_add(prompt, 0, "<chat_new>\n");
    for (guint i = 0; i < request->len; i++)
        add_own_words(prompt, request->pdata[i], room / 2);
    prompt_add(prompt, 0, "</chat_new>\n");
}

/* A command or a file's name that the planner made up says only that one is called for: it has
 * not seen the data, and the model will choose its own. */
static bool is_guess(const Planning *planning, const Tool *tool, const char *target)
{
    return tool->changes_workspace && !text_is(target, "*") && !strstr(planning->prompt, target) &&
           !is_proposal(planning->pipeline);
}

static void keep_step(cJSON *steps, const Tool *tool, const char *target, const char *why)
{
    cJSON *kept = json_append_object(steps);
    json_add_text(kept, "tool", tool->name);
    json_add_text(kept, "target", target);
    json_add_text(kept, "why", why);
}

static void add_step(Planning *planning, const cJSON *step)
{
    const Pipeline *pipeline = planning->pipeline;
    const char *name = json_text(step, "tool"), *given = json_text(step, "target");
    const Tool *tool = name ? toolbox_find(pipeline->toolbox, name) : NULL;
    if (!tool || cJSON_GetArraySize(planning->steps) >= MAX_STEPS)
        return;
    g_autofree char *target = g_strstrip(g_strdup(text_is_set(given) ? given : "*"));
    g_autofree char *normal = tool->normalize_target && !text_is(target, "*")
                                  ? tool->normalize_target(&pipeline->context, target)
                                  : g_strdup(target);
    /* A description such as "the linked page" means that the target is not known yet. */
    keep_step(planning->steps, tool, normal ? normal : "*", json_text(step, "why"));
    if (normal && is_guess(planning, tool, normal))
        keep_step(planning->steps, tool, "*", json_text(step, "why"));
}

static CallAnswer take_plan(const char *name, const char *text, void *data)
{
    Planning *planning = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) arguments = arguments_parse(text, planning->schema, &error);
    if (!text_is(name, "submit_plan") || !arguments)
        return (CallAnswer){
            g_strconcat("Call submit_plan with {\"steps\": [{\"tool\", \"target\"}]}. ",
                        error ? error->message : "", NULL),
            .is_error = true};
    JSON_EACH (step, json_get(arguments, "steps"))
        add_step(planning, step);
    return (CallAnswer){g_strdup("Received."), .ends_invocation = true};
}

static Prompt *compose_plan(const Pipeline *pipeline, GError **error)
{
    const ToolContext *context = &pipeline->context;
    size_t budget = engine_get(context->settings)->input_tokens(context->settings) * 4 / 5;
    g_autoptr(Prompt) prompt = prompt_new();
    add_instructions(prompt->system, pipeline);

    g_autoptr(GPtrArray) request = messages_of_turn(context->db, pipeline->turn->id);
    const char *words =
        request->len ? transcript_own_words(request->pdata[request->len - 1]) : NULL;
    if (!compose_background(prompt, context, words ? words : "", true, budget, error))
        return NULL;
    g_autofree char *skills =
        skills_for_planner(context->db, context->settings, pipeline->turn->id);
    g_autofree char *clipped =
        text_clip_tokens(skills ? skills : "", prompt_room(prompt, budget) / 2);
    prompt_add_tagged(prompt, "chat_skills", clipped);
    add_conversation(prompt, context, request, prompt_room(prompt, budget));
    prompt_add(prompt, 0, "%s", closing_order);
    return g_steal_pointer(&prompt);
}

EngineResult planner_ask(const Pipeline *pipeline)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Prompt) prompt = compose_plan(pipeline, &error);
    if (!prompt)
        return (EngineResult){ENGINE_UNAVAILABLE, g_strdup(error->message)};
    g_autoptr(cJSON) tools = list_plan_tool(pipeline);
    g_autoptr(cJSON) steps = cJSON_CreateArray();
    g_autofree char *shown = prompt_text(prompt);
    Planning planning = {pipeline, shown, json_get(json_first(tools), "inputSchema"), steps};
    EngineResult result =
        model_ask(&pipeline->context, &(ModelRequest){"plan", prompt, tools, MAX_TRIES,
                                                      .call = take_plan, .data = &planning});
    if (result.outcome != ENGINE_ANSWERED && result.outcome != ENGINE_ENDED)
        return result;
    engine_result_clear(&result);
    return (EngineResult){ENGINE_ANSWERED, json_print(steps)};
}

/* Rates a step as the call that it describes, with whatever is not known yet left blank. */
static Risk step_risk(const Pipeline *pipeline, const Tool *tool, const char *target)
{
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    for (const ToolParameter *parameter = tool->parameters; parameter && parameter->name;
         parameter++)
        if (text_is(parameter->name, tool->target_parameter))
            json_add_text(arguments, parameter->name, target);
        else if (parameter->is_required && text_is(parameter->type, "string"))
            json_add_text(arguments, parameter->name, "…");
    g_auto(Intent) intent = {tool->effect};
    if (!text_is(target, "*") && tool->inspect(tool, &pipeline->context, arguments, &intent, NULL))
        return intent.rating.risk;
    return tool->usual_risk;
}

char *planner_describe(const Pipeline *pipeline, const char *steps)
{
    g_autoptr(cJSON) parsed = json_parse(steps, -1, NULL);
    GString *text = g_string_new(NULL);
    int number = 0;
    JSON_EACH (step, parsed) {
        const Tool *tool = toolbox_find(pipeline->toolbox, json_text(step, "tool"));
        const char *target = json_text(step, "target"), *why = json_text(step, "why");
        g_autofree char *line = g_strdup_printf(
            "%s %s [%s]%s%s", tool->name, text_is(target, "*") ? "(target not known yet)" : target,
            risk_name(step_risk(pipeline, tool, target)), why ? ": " : "", why ? why : "");
        g_autofree char *flat = text_one_line(line, ARGUMENTS_MAX_BYTES);
        g_autofree char *escaped = text_as_markdown(flat);
        g_string_append_printf(text, "%d. %s\n", ++number, escaped);
    }
    return g_string_free(text, false);
}
