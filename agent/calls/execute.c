#include "calls/execute.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "calls/question.h"
#include "calls/ruling.h"
#include "store/things.h"
#include "workspace/stage.h"

#include <sys/stat.h>

#define MAX_THINGS_PER_CALL 50
#define OUTPUT_TAINT "a command's output"

bool execute_may_go_on(const Pipeline *pipeline)
{
    g_autoptr(Turn) stored = turn_get(pipeline->context.db, pipeline->turn->id);
    return stored && stored->state == TURN_RUNNING;
}

static void record_thing(const Pipeline *pipeline, const char *kind, const char *key, bool is_new)
{
    if (!pipeline->context.is_guest && !text_is(pipeline->turn->kind, "job"))
        thing_record(pipeline->context.db, kind, key, pipeline->turn->id, is_new);
}

static void record_result(const Pipeline *pipeline, const Intent *intent, const char *key)
{
    if (intent->effect == EFFECT_WRITE)
        record_thing(pipeline, "file", intent->target, !intent->overwrites);
    else if (key)
        record_thing(pipeline,
                     intent->effect == EFFECT_EVENT ? "event"
                     : intent->effect == EFFECT_JOB ? "job"
                                                    : "reminder",
                     key, !intent->thing);
}

static void record_files(const Pipeline *pipeline, const GPtrArray *changes)
{
    Db *db = pipeline->context.db;
    for (guint i = 0, noted = 0; i < changes->len && noted < MAX_THINGS_PER_CALL; i++) {
        const Change *change = changes->pdata[i];
        if (S_ISREG(change->new_mode)) {
            record_thing(pipeline, "file", change->path, !change->old_mode);
            noted++;
        }
    }
    ARRAY_EACH (const Change, change, changes)
        if (change->moved_to)
            thing_rename(db, "file", change->path, change->moved_to);
}

/* A code allows the paths that were shown with it, and what happens to each. */
static char *fingerprint_of(const GPtrArray *changes)
{
    g_autoptr(GString) list = g_string_new(NULL);
    ARRAY_EACH (const Change, change, changes) {
        g_string_append_printf(list, "%d%d%s", !!change->old_mode, !!change->new_mode,
                               change->path);
        g_string_append_c(list, '\0');
    }
    return text_hash(list->str, list->len);
}

static void append_to_result(Call *call, const char *before, const char *note)
{
    g_autofree char *output = call->result;
    call->result = g_strdup_printf("%s\n[%s%s]", output, before, note);
}

static void apply_changes(Pipeline *pipeline, Attempt *attempt, const GPtrArray *changes,
                          CallState state)
{
    const ToolContext *context = &pipeline->context;
    Call *call = attempt->call;
    g_autoptr(GError) error = NULL;
    g_autofree char *made =
        stage_apply(context->db, context->settings, call->turn_id, call->id, &error);
    append_to_result(call, made ? "changed: " : "failed: ", made ? made : error->message);
    g_free(call->receipt);
    call->receipt = made ? g_strconcat("✎ ", made, NULL) : NULL;
    g_autoptr(Transaction) transaction = db_begin(context->db);
    if (made)
        record_files(pipeline, changes);
    attempt_settle(pipeline, attempt, made ? state : CALL_FAILED, NULL);
    db_commit(transaction, NULL);
}

/* state is how the command itself ended. */
static void judge_changes(Pipeline *pipeline, Attempt *attempt, CallState state)
{
    const Settings *settings = pipeline->context.settings;
    Call *call = attempt->call;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) changes = stage_changes(settings, call->id, &error);
    if (!changes || changes->len > 0) {
        /* What is said of the changes quotes files and their names. */
        text_replace(&call->result_taint, OUTPUT_TAINT);
    }
    g_autofree char *fingerprint = changes ? fingerprint_of(changes) : NULL;
    bool is_judged = changes && changes->len > 0 &&
                     (text_is(fingerprint, call->fingerprint) ||
                      ruling_decide_changes(pipeline, attempt, changes));
    pipeline_taint(pipeline, call->result_taint);
    if (is_judged && attempt->verdict == VERDICT_RUN && execute_may_go_on(pipeline)) {
        apply_changes(pipeline, attempt, changes, state);
        return;
    }
    if (is_judged) {
        g_autofree char *description = stage_describe(settings, changes);
        text_replace(&call->receipt, description);
        text_replace(&call->fingerprint, fingerprint);
        text_replace(&attempt->intent.fingerprint, fingerprint);
        g_free(attempt->unusual);
        attempt->unusual =
            g_strconcat("Your message did not name all that this changes: ", description, NULL);
        if (attempt->verdict == VERDICT_CONFIRM)
            return;
    }
    stage_discard(settings, call->id);
    if (is_judged) {
        call->is_offered = attempt->verdict == VERDICT_OFFER && question_can_offer(pipeline, call);
        append_to_result(call, "discarded: ", call->receipt);
        state = CALL_SKIPPED;
    } else if (!changes || changes->len > 0) {
        append_to_result(call, "no file was changed: ", error ? error->message : "run it again");
        state = CALL_FAILED;
    }
    call->is_effect = is_judged || call->goes_out;
    attempt_settle(pipeline, attempt, state, NULL);
}

static void take_result(Attempt *attempt, ToolResult *result, const GError *error)
{
    Call *call = attempt->call;
    g_autofree char *text = result->text;
    g_autofree char *valid = g_utf8_make_valid(error ? error->message : text ? text : "", -1);
    call->result = secret_hide(valid);
    call->result_taint = result->taint;
    call->receipt = result->receipt;
    call->links = result->links;
    if (attempt->holds_no_links)
        g_clear_pointer(&call->links, g_free);
    attempt->image = result->image;
}

void execute_call(Pipeline *pipeline, Attempt *attempt)
{
    ToolContext of_call = pipeline->context, *context = &of_call;
    const Tool *tool = context->tool = attempt->tool;
    context->arguments = attempt->arguments;
    context->intent = &attempt->intent;
    Call *call = attempt->call;
    ToolResult result = {0};
    g_autoptr(GError) error = NULL;
    attempt->verdict = VERDICT_RUN;
    attempt->intent.taint = ruling_taint(pipeline, call);
    bool is_ready = !tool->prepare || tool->prepare(context, &result, &error);
    g_autoptr(Transaction) transaction = db_begin(context->db);
    if (!execute_may_go_on(pipeline)) {
        g_free(result.text);
        g_free(result.taint);
        return;
    }
    call_move(context->db, call, CALL_RUNNING, NULL);
    context->call_id = call->id;
    if (!tool->is_transactional) {
        if (!db_commit(transaction, NULL))
            return;
        g_clear_pointer(&transaction, transaction_end);
    }
    bool is_command = tool->effect == EFFECT_COMMAND;
    if (is_command && call->result) {
        judge_changes(pipeline, attempt, CALL_DONE);
        return;
    }
    if (pipeline->on_run)
        pipeline->on_run(call, pipeline->data);

    int64_t started = clock_deadline(0);
    bool has_run = is_ready && tool->run(context, &result, &error);
    call->duration_ms = clock_deadline(0) - started;
    take_result(attempt, &result, has_run ? NULL : error);
    g_autofree char *thing = result.thing;
    CallState state = has_run && !result.is_error ? CALL_DONE : CALL_FAILED;
    if (is_command) {
        judge_changes(pipeline, attempt, state);
        return;
    }
    transaction = transaction ? transaction : db_begin(context->db);
    pipeline_taint(pipeline, result.taint);
    if (state == CALL_DONE)
        record_result(pipeline, &attempt->intent, thing);
    attempt_settle(pipeline, attempt, state, NULL);
    db_commit(transaction, NULL);
}
