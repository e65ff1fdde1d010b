#include "turn/model.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/wake.h"
#include "turn/model_choice.h"

typedef struct {
    const ToolContext *context;
    const ModelRequest *request;
    int64_t invocation_id;
    int steps;
} Asking;

static int64_t record_start(const ToolContext *context, const ModelRequest *request,
                            const Model *model)
{
    Db *db = context->db;
    const Prompt *prompt = request->prompt;
    int64_t now = clock_now();
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(cJSON) ids = cJSON_CreateArray();
    for (guint i = 0; i < prompt->pieces->len; i++) {
        int64_t id = recording_add_piece(db, &g_array_index(prompt->pieces, Piece, i), now);
        cJSON_AddItemToArray(ids, cJSON_CreateNumber((double)id));
    }
    g_autoptr(cJSON) files = cJSON_CreateArray();
    ARRAY_EACH (const char, name, prompt->image_files)
        cJSON_AddItemToArray(files, cJSON_CreateString(name));
    g_autofree char *pieces = json_print(ids);
    g_autofree char *images = json_print(files);
    g_autofree char *tools = json_print(request->tools);
    Invocation start = {context->turn->id,
                        request->purpose,
                        model->engine->name,
                        NULL,
                        recording_add_piece(db, &(Piece){prompt->system->str}, now),
                        recording_add_piece(db, &(Piece){tools}, now),
                        pieces,
                        images};
    int64_t invocation_id = recording_start_invocation(db, &start, now);
    return db_commit(transaction, NULL) ? invocation_id : 0;
}

static void record_step(const EngineStep *step, void *data)
{
    Asking *asking = data;
    const ToolContext *context = asking->context;
    g_autofree char *calls = json_first(step->calls) ? json_print(step->calls) : NULL;
    /* A summary is kept where an erasure finds it, and nowhere else. */
    const char *text = text_is(asking->request->purpose, "fold") ? NULL : step->text;
    g_autoptr(Transaction) transaction = db_begin_lazy(context->db);
    recording_add_step(context->db,
                       &(RecordedStep){asking->invocation_id, context->chat->id, context->is_guest,
                                       step->model, text, calls, step->input_tokens,
                                       step->output_tokens, step->duration_ms, step->cached_tokens},
                       clock_now());
    db_commit(transaction, NULL);
    wake_all(context->settings->state);
    asking->steps++;
    if (asking->request->on_step)
        asking->request->on_step(step, asking->request->data);
}

static CallAnswer pass_call(const char *name, const char *arguments, void *data)
{
    const ModelRequest *request = ((Asking *)data)->request;
    CallAnswer answer = request->call(name, arguments, request->data);
    wake_all(((Asking *)data)->context->settings->state);
    return answer;
}

static void pass_text(const char *piece, void *data)
{
    const ModelRequest *request = ((Asking *)data)->request;
    request->on_text(piece, request->data);
}

static EngineResult over_budget(const ToolContext *context, int budget, int64_t today)
{
    return (EngineResult){
        ENGINE_UNAVAILABLE,
        g_strdup_printf("today's budget of %d model calls%s is used up (DAILY_BUDGETS)", budget,
                        context->is_guest ? " for a guest chat" : ""),
        clock_days_on(today, 1, context->zone)};
}

size_t model_input_tokens(Db *db, const Settings *settings)
{
    Model model = model_in_use(db, settings);
    return model.engine->input_tokens(&model);
}

static EngineResult invoke(Asking *asking, Model *model)
{
    const ModelRequest *request = asking->request;
    const ToolContext *context = asking->context;
    g_autofree char *rest = NULL;
    g_auto(GStrv) history = prompt_split(request->prompt, &rest);
    EngineRequest engine_request = {.system = request->prompt->system->str,
                                    .history = (const char *const *)history,
                                    .prompt = rest,
                                    .images = request->prompt->images,
                                    .tools = request->tools,
                                    .max_steps = request->max_steps,
                                    .is_guest = context->is_guest,
                                    .call = pass_call,
                                    .on_step = record_step,
                                    .on_text = request->on_text ? pass_text : NULL,
                                    .data = asking};
    int64_t started = clock_deadline(0);
    EngineResult result = model->engine->run(model, &engine_request);
    bool is_aside = text_is(request->purpose, "plan") || text_is(request->purpose, "fold");
    log_info("  %s%s%s %dt %.1fs", model->engine->name, is_aside ? " " : "",
             is_aside ? request->purpose : "", asking->steps,
             (double)(clock_deadline(0) - started) / SECOND_MS);

    static const char *const good[] = {[ENGINE_ANSWERED] = "answered", [ENGINE_ENDED] = "ended"};
    g_autoptr(Transaction) transaction = db_begin_lazy(context->db);
    recording_end_invocation(context->db, asking->invocation_id,
                             result.outcome <= ENGINE_ENDED ? good[result.outcome] : result.text,
                             result.cost_micros, clock_now());
    db_commit(transaction, NULL);
    return result;
}

EngineResult model_ask(const ToolContext *context, const ModelRequest *request)
{
    int budget = settings_budget(context->settings, context->is_guest ? "guest" : "model");
    int64_t today = clock_start_of_day(clock_now(), context->zone);
    int64_t guest_chat = context->is_guest ? context->chat->id : 0;
    if (recording_usage_since(context->db, guest_chat, today).calls >= budget)
        return over_budget(context, budget, today);

    for (;;) {
        Model model = model_in_use(context->db, context->settings);
        Asking asking = {context, request, record_start(context, request, &model), 0};
        if (!asking.invocation_id)
            return (EngineResult){ENGINE_UNAVAILABLE, g_strdup("the store cannot be written")};
        if (request->invocation_id)
            *request->invocation_id = asking.invocation_id;
        wake_all(context->settings->state);
        EngineResult result = invoke(&asking, &model);
        bool is_worth_repeating = model_learn(context->db, context->settings, &model, &result);
        if (request->needs_new_prompt)
            *request->needs_new_prompt = is_worth_repeating;
        if (request->needs_new_prompt || !is_worth_repeating || result.outcome == ENGINE_HOPELESS)
            return result;
        engine_result_clear(&result);
    }
}
