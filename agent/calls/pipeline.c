#include "calls/pipeline.h"

#include "base/text.h"
#include "calls/execute.h"
#include "calls/mandate.h"
#include "calls/question.h"
#include "calls/repeats.h"
#include "calls/ruling.h"
#include "memory/fact_journal.h"
#include "safety/fence.h"
#include "store/trust.h"

#include <string.h>

#define MAX_CALLS_PER_TURN 300
#define MAX_CALLS_PER_QUESTION 10

void pipeline_taint(Pipeline *pipeline, const char *source)
{
    Turn *turn = pipeline->turn;
    if (turn->taint || !source)
        return;
    turn->taint = text_one_line(source, ATTEMPT_MAX_SUMMARY_BYTES);
    turn_add_taint(pipeline->context.db, turn->id, turn->taint);
}

static char *shown_result(const Call *call, size_t max_tokens)
{
    const char *result = call->exact_result ? call->exact_result : call->result;
    g_autofree char *clipped = text_clip_tokens(result, max_tokens);
    g_autofree char *fenced =
        call->result_taint ? fence_untrusted(call->result_taint, clipped) : fence_text(clipped);
    return g_strconcat(fenced, text_is(clipped, result) ? "" : "\n[cut to fit]", NULL);
}

char *pipeline_outcome(const Call *call, size_t max_tokens)
{
    if (call->state == CALL_INTERRUPTED)
        return g_strdup("Interrupted: it may or may not have taken effect. Do not run it again.");
    g_autofree char *result = call->result ? shown_result(call, max_tokens) : NULL;
    if (result && (call_has_run(call) || call->state == CALL_INVALID))
        return g_steal_pointer(&result);
    return g_strconcat("Not done: ", call->verdict,
                       call->state == CALL_SKIPPED
                           ? ". The owner is told so. Do not work around it; go on with the rest."
                           : ". Do not try it again or work around it; say so briefly.",
                       result ? "\n" : NULL, result, NULL);
}

/* Settles a call that may not run. False when it may, at once or after a question. */
static bool turn_away(Pipeline *pipeline, Attempt *attempt)
{
    Call *call = attempt->call;
    g_autofree char *obstacle = ruling_obstacle(&pipeline->context, attempt);
    if (attempt->verdict == VERDICT_BLOCKED) {
        g_autofree char *why = g_strdup_printf("%s (%s)", call->verdict, call->reasons);
        attempt_settle(pipeline, attempt, CALL_REFUSED, g_strdelimit(why, "\n", ','));
    } else if (obstacle) {
        g_clear_pointer(&call->result, g_free);
        attempt_settle(pipeline, attempt, CALL_REFUSED, obstacle);
    } else if (attempt->verdict >= VERDICT_OFFER) {
        call->is_offered = attempt->verdict == VERDICT_OFFER && question_can_offer(pipeline, call);
        call->fingerprint = g_strdup(attempt->intent.fingerprint);
        attempt_settle(pipeline, attempt, CALL_SKIPPED, NULL);
    }
    return obstacle || attempt->verdict >= VERDICT_OFFER;
}

static bool has_identity(const GPtrArray *attempts, const Attempt *attempt)
{
    for (guint i = 0; i < attempts->len; i++)
        if (text_is(((const Attempt *)attempts->pdata[i])->call->identity, attempt->call->identity))
            return true;
    return false;
}

/* The calls that follow in the same model step join the question, as long as they would ask it too.
 * The model makes the others again afterwards, since they may depend on these. */
static void add_rest_of_step(Pipeline *pipeline, GPtrArray *attempts)
{
    Db *db = pipeline->context.db;
    const Attempt *first = attempts->pdata[0];
    g_autofree char *recorded = calls_of_last_step(db, pipeline->invocation_id);
    g_autoptr(cJSON) step = recorded ? json_parse(recorded, -1, NULL) : NULL;
    g_autoptr(GPtrArray) earlier = calls_of_turn(db, pipeline->turn->id);
    bool is_past_first = false;
    JSON_EACH (entry, cJSON_GetArraySize(step) > 1 ? step : NULL) {
        const char *name = json_text(entry, "name"), *arguments = json_text(entry, "arguments");
        if (!name || !arguments || strstr(arguments, "[redacted]"))
            return;
        g_autoptr(Attempt) next = attempt_new(pipeline, name, arguments);
        bool is_valid = attempt_inspect(pipeline, next, NULL);
        bool is_known = is_valid && has_identity(attempts, next);
        is_past_first |= is_known;
        if (is_known || !is_past_first)
            continue;
        g_autofree char *obstacle = is_valid ? ruling_obstacle(&pipeline->context, next) : NULL;
        if (!is_valid || obstacle || attempts->len >= MAX_CALLS_PER_QUESTION ||
            repeats_find(pipeline, earlier, next, true) || !ruling_decide(pipeline, next, NULL) ||
            next->verdict != first->verdict)
            return;
        g_ptr_array_add(attempts, g_steal_pointer(&next));
    }
}

static void ask(Pipeline *pipeline, Attempt *attempt)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free);
    g_ptr_array_add(attempts, attempt);
    if (!attempt->call->id)
        add_rest_of_step(pipeline, attempts);
    pipeline->is_planner_down = false;
    question_ask(pipeline, attempts);
    g_ptr_array_steal_index(attempts, 0); /* It is the caller's. */
}

static void carry_out(Pipeline *pipeline, Attempt *attempt)
{
    if (attempt->verdict == VERDICT_RUN)
        execute_call(pipeline, attempt);
    if (attempt->verdict == VERDICT_ASK || attempt->verdict == VERDICT_CONFIRM)
        ask(pipeline, attempt);
}

CallAnswer pipeline_call(Pipeline *pipeline, const char *name, const char *arguments)
{
    const ToolContext *context = &pipeline->context;
    g_autoptr(GPtrArray) earlier = calls_of_turn(context->db, pipeline->turn->id);
    if (earlier->len >= MAX_CALLS_PER_TURN)
        return (CallAnswer){g_strdup("This turn has made too many calls. Answer now."),
                            .is_error = true};

    g_autoptr(Attempt) attempt = attempt_new(pipeline, name, arguments);
    g_autoptr(GError) error = NULL;
    bool is_valid = attempt_inspect(pipeline, attempt, &error);
    const Call *precedent = repeats_find(pipeline, earlier, attempt, is_valid);
    if (precedent) {
        g_autofree char *outcome = pipeline_outcome(precedent, context->result_tokens);
        return (CallAnswer){
            g_strconcat("Not repeated: this call was made before, so go on or answer. Its result: ",
                        outcome, NULL),
            .is_error = precedent->state != CALL_DONE};
    }
    if (is_valid && ruling_decide(pipeline, attempt, &error) && !turn_away(pipeline, attempt))
        carry_out(pipeline, attempt);
    else if (error)
        attempt_reject(pipeline, attempt, error->message);

    if (pipeline->is_planner_down || !execute_may_go_on(pipeline))
        return (CallAnswer){g_strdup("Waiting."), .ends_invocation = true};
    return (CallAnswer){pipeline_outcome(attempt->call, context->result_tokens),
                        g_steal_pointer(&attempt->image), attempt->call->state != CALL_DONE};
}

/* Hours may have passed since the question, so what it rested on is checked again. */
static void run_approved(Pipeline *pipeline, int64_t call_id)
{
    g_autoptr(Attempt) attempt = attempt_of(call_get(pipeline->context.db, call_id));
    g_autoptr(GError) error = NULL;
    if (!attempt->call)
        return;
    if (!attempt_inspect(pipeline, attempt, &error)) {
        text_replace(&attempt->call->result, error->message);
        attempt_settle(pipeline, attempt, CALL_INVALID, "it was no longer possible once approved");
        return;
    }
    /* A command's fingerprint is that of its changes. */
    bool is_same = attempt->intent.effect == EFFECT_COMMAND ||
                   text_is(attempt->intent.fingerprint, attempt->call->fingerprint);
    if (turn_away(pipeline, attempt))
        return;
    if (!is_same || attempt->intent.rating.risk == RISK_BLOCKED) {
        text_replace(&attempt->call->result,
                     "not done: it changed after the owner was shown it. Look again.");
        attempt_settle(pipeline, attempt, CALL_INVALID, "it changed after the owner was shown it");
        return;
    }
    g_auto(GStrv) addresses = attempt_addresses(attempt);
    for (char **address = addresses; *address; address++)
        address_confirm(pipeline->context.db, *address);
    carry_out(pipeline, attempt);
    if (!pipeline->approved_image)
        pipeline->approved_image = g_steal_pointer(&attempt->image);
}

bool pipeline_resume(Pipeline *pipeline)
{
    fact_journal_settle(pipeline->context.db, pipeline->context.settings);
    if (!pipeline->turn->taint)
        pipeline_taint(pipeline, mandate_background_taint(&pipeline->context));
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    ARRAY_EACH (Call, call, calls) {
        if (call->state == CALL_RUNNING)
            attempt_settle(pipeline, &(Attempt){call}, CALL_INTERRUPTED, NULL);
        else if (call->state == CALL_APPROVED)
            run_approved(pipeline, call->id);
    }
    return !pipeline->is_planner_down && execute_may_go_on(pipeline);
}
