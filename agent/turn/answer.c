#include "turn/answer.h"

#include "base/log.h"
#include "base/text.h"
#include "engines/call_markup.h"
#include "store/messages.h"
#include "turn/attachments.h"
#include "turn/batch.h"
#include "turn/compose.h"
#include "turn/final_text.h"
#include "turn/footnotes.h"
#include "turn/model.h"
#include "turn/situation.h"

#define LAST_STEP_NOTE                                                                             \
    "You have no steps left. Say briefly what is done, with the results so far, and what remains."

typedef enum {
    FLAW_EMPTY,
    FLAW_WRITTEN_CALL,
    FLAW_FALSE_CLAIM,
    FLAW_COUNT
} Flaw;

typedef struct {
    Pipeline *pipeline;
    LiveOutput *live;
    Composing composing;
    bool is_last_step, starts_again;
    int calls_left;      /* In the present step. */
    bool is_window_full; /* After that step. */
    bool was_nudged[FLAW_COUNT];
} Answering;

/* The planner has not seen the new words, so it is asked again. */
static bool take_new_messages(Pipeline *pipeline)
{
    const ToolContext *context = &pipeline->context;
    Turn *turn = pipeline->turn;
    Db *db = context->db;
    if (!text_is(turn->kind, "chat"))
        return false;
    g_autoptr(GPtrArray) queued = messages_in_state(db, turn->chat_id, MESSAGE_QUEUED, G_MAXINT);
    bool is_for_us = false;
    for (guint i = 0; i < queued->len; i++)
        is_for_us |= !context->chat->is_group || ((Message *)queued->pdata[i])->is_addressed;
    if (!is_for_us)
        return false;
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Turn) stored = turn_get(db, turn->id);
    guint count = stored && stored->state == TURN_RUNNING
                      ? batch_fill(db, context->settings, turn->chat_id, turn->id)
                      : 0;
    if (count == 0)
        return false;
    turn_set_plan(db, turn->id, NULL, false);
    g_clear_pointer(&turn->plan, g_free);
    log_info("  %u more", count);
    return db_commit(transaction, NULL);
}

static void begin_step(const EngineStep *step, void *data)
{
    Answering *answering = data;
    const ToolContext *context = &answering->pipeline->context;
    answering->calls_left = cJSON_GetArraySize(step->calls);
    /* Only an engine that does not shorten its own results gets this far. */
    answering->is_window_full =
        step->input_tokens > (int64_t)model_input_tokens(context->db, context->settings) * 5 / 4;
}

static CallAnswer make_call(const char *name, const char *arguments, void *data)
{
    Answering *answering = data;
    Pipeline *pipeline = answering->pipeline;
    if (answering->is_last_step)
        return (CallAnswer){g_strdup(LAST_STEP_NOTE), .is_error = true};
    CallAnswer answer = pipeline_call(pipeline, name, arguments);
    if (answer.ends_invocation || --answering->calls_left != 0 ||
        !(take_new_messages(pipeline) || answering->is_window_full))
        return answer;
    answer.ends_invocation = answering->starts_again = true;
    g_bytes_unref(pipeline->approved_image);
    pipeline->approved_image = g_steal_pointer(&answer.image);
    return answer;
}

static void show_text(const char *piece, void *data)
{
    live_output_text(((Answering *)data)->live, piece);
}

static EngineResult invoke(Answering *answering, const char *nudge)
{
    Pipeline *pipeline = answering->pipeline;
    const ToolContext *context = &pipeline->context;
    int steps = situation_max_steps(context->is_guest) - 1 -
                (int)recording_steps_of_turn(context->db, pipeline->turn->id);
    answering->is_last_step |= steps <= 0;
    answering->starts_again = false;
    answering->composing.note = answering->is_last_step ? LAST_STEP_NOTE : nudge;
    g_autoptr(GError) error = NULL;
    g_autoptr(Prompt) prompt = compose_answer(pipeline, &answering->composing, &error);
    if (!prompt)
        return (EngineResult){ENGINE_UNAVAILABLE, g_strdup(error->message)};
    g_autoptr(cJSON) no_tools = cJSON_CreateArray();
    bool needs_new_prompt = false;
    EngineResult result = model_ask(
        context, &(ModelRequest){nudge ? "nudge" : "answer", prompt,
                                 answering->is_last_step ? no_tools : pipeline->toolbox->listing,
                                 answering->is_last_step ? 1 : steps, &pipeline->invocation_id,
                                 make_call, answering->live ? show_text : NULL, answering,
                                 begin_step, &needs_new_prompt});
    answering->starts_again |=
        needs_new_prompt || (result.is_out_of_steps && !answering->is_last_step);
    answering->is_last_step |= result.is_out_of_steps;
    return result;
}

static char *nudge_about(const Pipeline *pipeline, const Claim *claim, const char *reply)
{
    log_info("  nudge: no call did %s", claim->what);
    g_autofree char *draft = text_one_line(reply, 300);
    g_autoptr(GString) tools = g_string_new(NULL);
    ARRAY_EACH (const Tool, tool, pipeline->toolbox->tools)
        if (footnotes_tool_backs(tool, claim))
            g_string_append_printf(tools, "%s%s", tools->len ? " or " : "", tool->name);
    return g_strdup_printf(
        "You were about to reply \"%s\", but no tool call did %s, so that is not true yet. "
        "Call %s now, or say that it is not done.",
        draft, claim->what, tools->str);
}

/* The model gets one more try for each kind of flaw. */
static char *nudge_once(Answering *answering, Flaw flaw, EngineResult *result, const char *problem,
                        const char *nudge)
{
    log_info("  %s", problem);
    if (answering->was_nudged[flaw]) {
        result->outcome = ENGINE_HOPELESS;
        text_replace(&result->text, problem);
        return NULL;
    }
    answering->was_nudged[flaw] = true;
    return g_strdup(nudge);
}

/* Returns what to tell the model, or NULL once the result is final. */
static char *review(Answering *answering, EngineResult *result)
{
    const Pipeline *pipeline = answering->pipeline;
    const ToolContext *context = &pipeline->context;
    if (!*result->text &&
        (!context->chat->is_group || batch_expects_reply(context->db, pipeline->turn)))
        return nudge_once(answering, FLAW_EMPTY, result, "the model gave an empty answer",
                          "Your answer was empty. Reply now.");
    if (call_markup_is_in(result->text, pipeline->toolbox->listing))
        return nudge_once(answering, FLAW_WRITTEN_CALL, result,
                          "the model wrote a tool call as text, in a form that I cannot run",
                          "You wrote a call as text, so it did not run. Make a real tool call, or "
                          "reply in plain words.");
    g_autofree char *raw = result->text;
    result->text = final_text(raw, context->chat->is_group);
    const Claim *claim = answering->was_nudged[FLAW_FALSE_CLAIM]
                             ? NULL
                             : footnotes_false_claim(context, result->text);
    answering->was_nudged[FLAW_FALSE_CLAIM] |= claim != NULL;
    return claim ? nudge_about(pipeline, claim, result->text) : NULL;
}

static EngineResult report_limit(const Pipeline *pipeline, const EngineResult *last)
{
    const ToolContext *context = &pipeline->context;
    bool has_report = last->outcome == ENGINE_ANSWERED &&
                      !call_markup_is_in(last->text, pipeline->toolbox->listing);
    g_autofree char *report = final_text(has_report ? last->text : "", false);
    return (EngineResult){
        ENGINE_ANSWERED,
        g_strchug(g_strdup_printf("%s\n\nI stopped after %d steps.%s", report,
                                  situation_max_steps(context->is_guest),
                                  text_is(pipeline->turn->kind, "job")
                                      ? ""
                                      : " Say \"continue\" and I will go on from here."))};
}

EngineResult answer_find(Pipeline *pipeline, LiveOutput *live, size_t *history_tokens)
{
    Answering answering = {pipeline, live};
    const Turn *turn = pipeline->turn;
    /* A turn that keeps failing must not take a new message down with it. */
    if (!turn->failures && recording_steps_of_turn(pipeline->context.db, turn->id))
        take_new_messages(pipeline);
    g_autofree char *nudge = NULL;
    for (;;) {
        g_autofree char *apology = attachments_prepare(&pipeline->context);
        if (apology)
            return (EngineResult){ENGINE_ANSWERED,
                                  g_strdup(pipeline->context.chat->is_group ? "" : apology)};
        g_auto(EngineResult) result = invoke(&answering, nudge);
        g_clear_pointer(&nudge, g_free);
        *history_tokens = answering.composing.history_tokens;
        if (!answering.starts_again && answering.is_last_step &&
            (result.outcome == ENGINE_ANSWERED || result.is_out_of_steps))
            return report_limit(pipeline, &result);
        if (result.outcome == ENGINE_ANSWERED)
            nudge = review(&answering, &result);
        if (!nudge && !answering.starts_again) {
            EngineResult last = result;
            result.text = NULL;
            return last;
        }
        if (live)
            live_output_end(live, NULL);
    }
}
