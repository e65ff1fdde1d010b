#include "calls/pipeline.h"

#include "base/log.h"
#include "base/text.h"
#include "calls/arguments.h"
#include "calls/question.h"
#include "calls/ruling.h"
#include "outbox/reply.h"
#include "safety/fence.h"
#include "skills/skills.h"
#include "workspace/checkpoint.h"

#include <string.h>

#define MAX_CALLS_PER_TURN 100
#define MAX_SUMMARY_BYTES 200

/* One call on its way through. */
typedef struct {
    Call *call;
    const Tool *tool;
    cJSON *arguments;
    Intent intent;
    GBytes *image;
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    call_free(attempt->call);
    cJSON_Delete(attempt->arguments);
    intent_clear(&attempt->intent);
    g_clear_pointer(&attempt->image, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

void pipeline_taint(Pipeline *pipeline, const char *source)
{
    Turn *turn = pipeline->turn;
    if (turn->taint || !source)
        return;
    turn->taint = text_one_line(source, MAX_SUMMARY_BYTES);
    turn_add_taint(pipeline->context.db, turn->id, turn->taint);
}

char *pipeline_outcome(const Call *call, size_t max_tokens)
{
    if (call->state == CALL_INTERRUPTED)
        return g_strdup("Interrupted: it may or may not have taken effect. Do not run it again.");
    if (!call->result)
        return g_strdup_printf(
            "Not done: %s. Do not try it again or work around it; say so briefly.", call->verdict);
    const char *result = call->exact_result ? call->exact_result : call->result;
    g_autofree char *clipped = text_clip_tokens(result, max_tokens);
    g_autofree char *fenced =
        call->result_taint ? fence_untrusted(call->result_taint, clipped) : fence_text(clipped);
    return g_strconcat(fenced, text_is(clipped, result) ? "" : "\n[cut to fit]", NULL);
}

static void settle(Pipeline *pipeline, Call *call, CallState state, const char *verdict)
{
    call_move(pipeline->context.db, call, state, verdict);
    log_info("  tool %s: %s (%s)", call->tool, call->summary, call_state_names[state]);
}

/* The model can mend these and try again. */
static void reject(Pipeline *pipeline, Call *call, const char *problem)
{
    text_replace(&call->result, problem);
    settle(pipeline, call, CALL_INVALID, "the call was wrong");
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

/* Finds the tool, checks the arguments and learns what the call would do. */
static bool inspect(Pipeline *pipeline, Attempt *attempt, GError **error)
{
    Call *call = attempt->call;
    const Tool *tool = attempt->tool = toolbox_find(pipeline->toolbox, call->tool);
    if (!tool)
        return fail_unknown_tool(&pipeline->context, call->tool, error);
    g_autoptr(cJSON) schema = tool_schema(tool);
    attempt->arguments = arguments_parse(call->arguments, schema, error);
    if (!attempt->arguments)
        return false;
    g_free(call->arguments);
    call->arguments = json_print(attempt->arguments);
    g_autofree char *whole = g_strconcat(call->tool, call->arguments, NULL);
    g_free(call->identity);
    call->identity = text_hash(whole, strlen(whole));
    attempt->intent.effect = tool->effect;
    if (!tool->inspect(tool, &pipeline->context, attempt->arguments, &attempt->intent, error))
        return false;
    g_free(call->summary);
    call->summary = text_one_line(attempt->intent.summary, MAX_SUMMARY_BYTES);
    call->is_effect = attempt->intent.effect != EFFECT_LOOK;
    call->is_undoable = tool->undo != NULL;
    call->goes_out = tool->delivers || intent_goes_out(&attempt->intent);
    return true;
}

/* False once /stop has ended the turn, or the store has failed. */
static bool is_turn_running(const Pipeline *pipeline)
{
    g_autoptr(Turn) stored = turn_get(pipeline->context.db, pipeline->turn->id);
    return stored && text_is(stored->state, "running");
}

static bool run_with_checkpoint(Pipeline *pipeline, Attempt *attempt, ToolResult *result,
                                GError **error)
{
    const ToolContext *context = &pipeline->context;
    const Tool *tool = attempt->tool;
    if (!tool->changes_workspace)
        return tool->run(tool, context, attempt->arguments, &attempt->intent, result, error);
    const char *file = attempt->intent.effect == EFFECT_WRITE ? attempt->intent.target : NULL;
    Checkpoint *checkpoint = checkpoint_begin(context->db, context->settings, pipeline->turn->id,
                                              context->call_id, file, error);
    if (!checkpoint)
        return false;
    bool has_run = tool->run(tool, context, attempt->arguments, &attempt->intent, result, error);
    g_autoptr(GError) problem = NULL;
    g_autofree char *changes = checkpoint_end(checkpoint, &problem);
    if (!changes)
        log_error("  checkpoint: %s", problem->message);
    else if (has_run && *changes) {
        g_autofree char *text = result->text;
        result->text = g_strdup_printf("%s\n(%s)", text ? text : "", changes);
    }
    return has_run;
}

static void execute(Pipeline *pipeline, Attempt *attempt)
{
    Db *db = pipeline->context.db;
    Call *call = attempt->call;
    attempt->intent.taint = pipeline->turn->taint;
    ToolResult result = {0};
    g_autoptr(GError) error = NULL;
    bool is_ready = !attempt->tool->prepare ||
                    attempt->tool->prepare(&pipeline->context, &attempt->intent, &result, &error);
    g_autoptr(Transaction) transaction = db_begin(db);
    if (!is_turn_running(pipeline))
        return;
    call_move(db, call, CALL_RUNNING, NULL);
    pipeline->context.call_id = call->id;
    if (!attempt->tool->is_transactional) {
        if (!db_commit(transaction, NULL))
            return;
        g_clear_pointer(&transaction, transaction_end);
    }
    if (pipeline->on_run)
        pipeline->on_run(call, pipeline->data);

    int64_t started = clock_deadline(0);
    bool has_run = is_ready && run_with_checkpoint(pipeline, attempt, &result, &error);
    call->duration_ms = clock_deadline(0) - started;
    g_autofree char *text = result.text;
    call->result = g_utf8_make_valid(has_run ? (text ? text : "") : error->message, -1);
    call->result_taint = result.taint;
    call->links = result.links;
    call->receipt = result.receipt;
    g_free(result.thing);
    attempt->image = result.image;

    transaction = transaction ? transaction : db_begin(db);
    pipeline_taint(pipeline, result.taint);
    settle(pipeline, call, has_run && !result.is_error ? CALL_DONE : CALL_FAILED, NULL);
    db_commit(transaction, NULL);
}

static void ask(Pipeline *pipeline, Attempt *attempt)
{
    const ToolContext *context = &pipeline->context;
    Call *call = attempt->call;
    g_autoptr(Transaction) transaction = db_begin(context->db);
    if (!turn_move(context->db, call->turn_id, "running", "waiting", clock_now()))
        return;
    call->fingerprint = g_strdup(attempt->intent.fingerprint);
    settle(pipeline, call, CALL_ASKED, NULL);
    g_autofree char *text = question_about(&attempt->intent, call);
    reply_ask(context->db, context->settings, context->chat,
              &(Question){.chat_id = context->chat->id,
                          .turn_id = call->turn_id,
                          .kind = "call",
                          .subject_id = call->id,
                          .text = text,
                          .choices = call->grant_key ? "yes no always" : "yes no",
                          .asked_at = clock_now()});
    db_commit(transaction, NULL);
}

static void decide(Pipeline *pipeline, Attempt *attempt)
{
    Call *call = attempt->call;
    Verdict verdict = ruling_decide(pipeline, attempt->tool, &attempt->intent, call);
    call->risk = g_strdup(risk_name(attempt->intent.rating.risk));
    call->reasons = g_strdup(attempt->intent.rating.reasons);
    g_autofree char *obstacle =
        ruling_obstacle(&pipeline->context, attempt->tool, &attempt->intent);
    if (verdict == VERDICT_UNMANDATED)
        settle(pipeline, call, CALL_SKIPPED, NULL);
    else if (verdict == VERDICT_BLOCKED) {
        g_autofree char *why = g_strdup_printf("%s (%s)", call->verdict, call->reasons);
        settle(pipeline, call, CALL_REFUSED, g_strdelimit(why, "\n", ','));
    } else if (obstacle)
        settle(pipeline, call, CALL_REFUSED, obstacle);
    else if (verdict == VERDICT_RUN)
        execute(pipeline, attempt);
    else
        ask(pipeline, attempt);
}

static bool has_ended(const Call *call)
{
    return call->state == CALL_DONE || call->state == CALL_FAILED;
}

/* The latest earlier call of this turn that settles this one too: what the owner turned down stays
 * refused, and a retried or continued turn repeats no effect. */
static const Call *find_precedent(const GPtrArray *earlier, const Call *call, bool delivers)
{
    for (guint i = earlier->len; i-- > 0;) {
        const Call *other = earlier->pdata[i];
        bool is_same = text_is(other->identity, call->identity);
        if (other->state == CALL_DENIED && (is_same || text_is(other->summary, call->summary)))
            return other;
        bool counts = other->is_effect || (delivers && other->state == CALL_DONE);
        /* Small models get stuck making the same call over and over. */
        bool is_stutter = i + 1 == earlier->len && other->state == CALL_DONE;
        if (counts && (other->invocation_id != call->invocation_id || is_stutter) && is_same &&
            (has_ended(other) || other->state == CALL_INTERRUPTED))
            return other;
    }
    return NULL;
}

/* After a fix, the same tests say something new, and the same file holds something new. A job has
 * nobody to ask whether that is meant. */
static bool is_outdated(const Pipeline *pipeline, const GPtrArray *earlier, const Call *precedent,
                        Effect effect)
{
    bool may_differ = effect == EFFECT_COMMAND || effect == EFFECT_MCP || effect == EFFECT_LOOK;
    if (!may_differ || !has_ended(precedent) || text_is(pipeline->turn->kind, "job"))
        return false;
    for (guint i = earlier->len; earlier->pdata[--i] != precedent;) {
        const Call *later = earlier->pdata[i];
        const Tool *tool = toolbox_find(pipeline->toolbox, later->tool);
        if (has_ended(later) && tool && (tool->changes_workspace || tool->schema))
            return !text_is(later->identity, precedent->identity);
    }
    return false;
}

CallAnswer pipeline_call(Pipeline *pipeline, const char *name, const char *arguments)
{
    g_autofree char *unwrapped = toolbox_unwrap(pipeline->toolbox, &name, &arguments);
    const ToolContext *context = &pipeline->context;
    Call *call = g_new(Call, 1);
    *call = (Call){.turn_id = pipeline->turn->id,
                   .invocation_id = pipeline->invocation_id,
                   .at = clock_now(),
                   .tool = text_one_line(name, MAX_SUMMARY_BYTES),
                   .arguments = g_strdup(arguments),
                   .summary = g_strdup("an invalid call"),
                   .is_guest = context->is_guest,
                   .turn_taint = g_strdup(pipeline->turn->taint)};
    g_auto(Attempt) attempt = {call};
    g_autoptr(GPtrArray) earlier = calls_of_turn(context->db, call->turn_id);
    if (earlier->len >= MAX_CALLS_PER_TURN)
        return (CallAnswer){g_strdup("This turn has made too many calls. Answer now."),
                            .is_error = true};

    g_autoptr(GError) error = NULL;
    bool is_valid = inspect(pipeline, &attempt, &error);
    const Call *precedent = find_precedent(earlier, call, is_valid && attempt.tool->delivers);
    if (precedent &&
        !(is_valid && is_outdated(pipeline, earlier, precedent, attempt.intent.effect))) {
        g_autofree char *outcome = pipeline_outcome(precedent, context->result_tokens);
        return (CallAnswer){
            g_strconcat("Not repeated: this call was made before, so go on or answer. Its result: ",
                        outcome, NULL),
            .is_error = precedent->state != CALL_DONE};
    }
    if (precedent && call->is_effect)
        rating_raise(&attempt.intent.rating, RISK_HIGH, "has already run for this request");
    if (is_valid)
        decide(pipeline, &attempt);
    else
        reject(pipeline, call, error->message);

    if (!is_turn_running(pipeline))
        return (CallAnswer){g_strdup("Waiting for the owner."), .ends_invocation = true};
    return (CallAnswer){pipeline_outcome(call, context->result_tokens),
                        g_steal_pointer(&attempt.image), call->state != CALL_DONE};
}

/* Minutes may have passed since the question, so what it rested on is checked again. */
static void run_approved(Pipeline *pipeline, int64_t call_id)
{
    g_auto(Attempt) attempt = {call_get(pipeline->context.db, call_id)};
    Call *call = attempt.call;
    if (!call)
        return;
    g_autoptr(GError) error = NULL;
    if (!inspect(pipeline, &attempt, &error)) {
        reject(pipeline, call, error->message);
        return;
    }
    g_autofree char *obstacle = ruling_obstacle(&pipeline->context, attempt.tool, &attempt.intent);
    if (obstacle)
        settle(pipeline, call, CALL_REFUSED, obstacle);
    else if (!text_is(attempt.intent.fingerprint, call->fingerprint) ||
             attempt.intent.rating.risk == RISK_BLOCKED)
        reject(pipeline, call, "not done: it changed after the owner was shown it. Look again.");
    else
        execute(pipeline, &attempt);
    pipeline->approved_image = g_steal_pointer(&attempt.image);
}

void pipeline_resume(Pipeline *pipeline)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    for (guint i = 0; i < calls->len; i++) {
        Call *call = calls->pdata[i];
        if (call->state == CALL_RUNNING)
            settle(pipeline, call, CALL_INTERRUPTED, NULL);
        else if (call->state == CALL_APPROVED)
            run_approved(pipeline, call->id);
    }
}
