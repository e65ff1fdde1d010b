/* Any OpenAI-compatible server as an engine: Ollama, llama.cpp, OpenAI, Groq, OpenRouter. */
#include "base/array.h"
#include "base/clock.h"
#include "base/http.h"
#include "base/log.h"
#include "base/text.h"
#include "engines/call_markup.h"
#include "engines/openai/history.h"
#include "engines/openai/problem.h"
#include "engines/openai/responses.h"
#include "engines/openai/server.h"
#include "engines/openai/text_calls.h"
#include "engines/outcome.h"

#define TEMPLATE_TOKENS 128 /* What a chat template adds once: roles, and how to call a tool. */
#define MAX_STREAM_BYTES (64 << 20)
#define MAX_SHORT_WAIT_MS (5 * SECOND_MS)
#define MAX_SHORT_WAITS 2
/* Every token is paid for in every step, so a larger window is not filled. */
#define MAX_INPUT_TOKENS 120000

#define REPLY_WAS_CUT "…\n\n(Cut off at the length limit.)"

typedef struct {
    Model *model;
    const EngineRequest *request;
    OpenaiHistory *history;
    size_t max_tokens;
    GString *complaints; /* About fields that the server attached, and will not take back. */
    bool has_retried_call, has_cut_call;
    int short_waits;
    int64_t cost_micros;
    EngineResult result;
} Invocation;

static size_t input_tokens(const Model *model)
{
    return (size_t)MIN(openai_window(model) - openai_reply_tokens(model) - TEMPLATE_TOKENS,
                       MAX_INPUT_TOKENS);
}

static bool has_quirk(const Invocation *self, int64_t quirk)
{
    return self->model->traits.quirks & quirk;
}

static const cJSON *offered_tools(const Invocation *self)
{
    const cJSON *tools = self->request->tools;
    return !has_quirk(self, QUIRK_NO_TOOLS) && json_first(tools) ? tools : NULL;
}

static void add_tools(cJSON *list, const cJSON *tools)
{
    JSON_EACH (tool, tools) {
        cJSON *entry = json_append_object(list);
        json_add_text(entry, "type", "function");
        cJSON *function = cJSON_AddObjectToObject(entry, "function");
        json_add_text(function, "name", json_text(tool, "name"));
        json_add_text(function, "description", json_text(tool, "description"));
        cJSON_AddItemToObject(function, "parameters",
                              cJSON_Duplicate(json_get(tool, "inputSchema"), true));
    }
}

static cJSON *request_body(const Invocation *self)
{
    const Model *model = self->model;
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_text(body, "model", model->name);
    if (offered_tools(self))
        add_tools(cJSON_AddArrayToObject(body, "tools"), offered_tools(self));
    cJSON_AddItemToObject(body, "messages", openai_history_messages(self->history, model));
    cJSON_AddTrueToObject(body, "stream");
    if (!has_quirk(self, QUIRK_NO_USAGE))
        cJSON_AddTrueToObject(cJSON_AddObjectToObject(body, "stream_options"), "include_usage");
    /* Ollama ignores the newer name, so the older one goes first: who refuses it, says so. */
    if (!has_quirk(self, QUIRK_NO_CAP))
        json_add_int(body,
                     has_quirk(self, QUIRK_RENAMES_CAP) ? "max_completion_tokens" : "max_tokens",
                     openai_reply_tokens(model));
    if (model->temperature && !has_quirk(self, QUIRK_NO_TEMPERATURE))
        cJSON_AddNumberToObject(body, "temperature", g_ascii_strtod(model->temperature, NULL));
    return has_quirk(self, QUIRK_RESPONSES) ? responses_request(body) : g_steal_pointer(&body);
}

static bool turn_on(bool *flag)
{
    bool was_off = !*flag;
    *flag = true;
    return was_off;
}

/* false leaves it to the caller, who sees the smaller window, to shorten the prompt. */
static bool shrink(Invocation *self, const OpenaiProblem *problem)
{
    Model *model = self->model;
    size_t tokens = openai_history_tokens(self->history);
    int64_t window = openai_window(model);
    if (!model->context_tokens && problem->window && problem->window < window) {
        model->traits.window = problem->window;
        self->max_tokens = input_tokens(model);
        openai_history_fit(self->history, self->max_tokens);
        return openai_history_tokens(self->history) <= self->max_tokens;
    }
    model->traits.window = MIN(window * 3 / 4, (int64_t)tokens);
    openai_history_fit(self->history, tokens * 3 / 4);
    self->max_tokens = openai_history_tokens(self->history);
    return self->max_tokens < tokens;
}

/* Whether the request is worth sending again at once. Each remedy runs out, so this ends. */
static bool remedy(Invocation *self, const OpenaiProblem *problem)
{
    if (openai_problem_is_overflow(problem))
        return shrink(self, problem) ||
               (self->model->context_tokens && openai_history_drop_images(self->history));
    if (problem->max_reply && problem->max_reply < openai_reply_tokens(self->model) &&
        !self->model->reply_tokens) {
        self->model->traits.max_reply = problem->max_reply;
        return true;
    }
    EngineOutcome outcome = outcome_for_status(problem->status, problem->message);
    if (outcome != ENGINE_HOPELESS && problem->wait_ms >= 0) {
        if (problem->wait_ms > MAX_SHORT_WAIT_MS || self->short_waits++ >= MAX_SHORT_WAITS)
            return false;
        g_usleep((gulong)problem->wait_ms * 1000);
        return true;
    }
    if (text_is(problem->code, "tool_use_failed"))
        return turn_on(&self->has_retried_call);
    /* What a model lacks is reported as anything from 400 to 500; by OpenRouter, as 404. */
    if (outcome == ENGINE_UNAVAILABLE && problem->status != 404)
        return false;
    if (quirks_learn(&self->model->traits.quirks, problem->message))
        return true;
    if (openai_history_drop_attached(self->history, problem->message)) {
        g_string_append_printf(self->complaints, "%s\n", problem->message);
        return true;
    }
    return openai_history_drop_images(self->history);
}

static EngineResult describe_break(const GError *error)
{
    if (error_is(error, ERROR_UNREACHABLE))
        return outcome_of(ENGINE_UNAVAILABLE,
                          "cannot reach the model's server: %s. Start it, or check LLM_BASE_URL",
                          error->message);
    if (error_is(error, ERROR_TIMEOUT))
        return outcome_of(ENGINE_FAILED, "the model's server took longer than LLM_TIMEOUT_MS: %s",
                          error->message);
    return outcome_of(ENGINE_FAILED, "the model's answer broke off%s%s", error ? ": " : "",
                      error ? error->message : "");
}

static bool feed(const char *bytes, size_t length, void *stream)
{
    return openai_stream_feed(stream, bytes, length);
}

static HttpResponse *post(Invocation *self, OpenaiStream *stream, GError **error)
{
    const Model *model = self->model;
    openai_history_drop_attached(self->history, self->complaints->str);
    /* Each cut spoils the cache, so a large window is cut well below its limit. */
    if (openai_history_tokens(self->history) > self->max_tokens)
        openai_history_fit(self->history, MIN(self->max_tokens, MAX_INPUT_TOKENS * 2 / 3));
    g_autoptr(cJSON) body = request_body(self);
    g_autofree char *url = g_strconcat(
        model->url, has_quirk(self, QUIRK_RESPONSES) ? "/responses" : "/chat/completions", NULL);
    HttpRequest request = {.url = url,
                           .bearer = model->key,
                           .json = body,
                           .timeout_ms = model->timeout_ms,
                           .max_bytes = MAX_STREAM_BYTES,
                           .on_data = feed,
                           .data = stream};
    return http_send(&request, error);
}

/* The model's next whole message, or NULL after setting the result. */
static OpenaiStream *ask(Invocation *self)
{
    const EngineRequest *request = self->request;
    for (;;) {
        g_autoptr(OpenaiStream) stream =
            openai_stream_new(request->on_text, request->data, offered_tools(self) != NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(HttpResponse) response = post(self, stream, &error);
        if (response)
            openai_stream_finish(stream);
        if (stream->finish_reason && !stream->error && !text_is(stream->finish_reason, "error"))
            return g_steal_pointer(&stream);
        if (!response || (http_is_ok(response) && !stream->error)) {
            self->result = describe_break(error);
            return NULL;
        }
        g_autoptr(cJSON) body = http_json(response);
        OpenaiProblem problem = openai_problem_read(response, stream->error ? stream->error : body);
        if (!remedy(self, &problem)) {
            self->result = openai_problem_describe(&problem);
            return NULL;
        }
    }
}

static bool is_cut_short(const OpenaiStream *reply)
{
    return text_is(reply->finish_reason, "length");
}

/* Returns the narration or the answer, having moved any calls written in it to the reply's. */
static char *read_text(const Invocation *self, OpenaiStream *reply)
{
    const char *text = think_filter_finish(reply->visible, is_cut_short(reply));
    char *narration = NULL;
    g_autoptr(cJSON) written =
        reply->calls->len ? NULL : openai_text_calls(text, offered_tools(self), &narration);
    if (!written) {
        if (!call_markup_is_in(text, offered_tools(self)))
            think_filter_show_rest(reply->visible);
        return g_strchomp(g_strdup(text));
    }
    JSON_EACH (item, written) {
        OpenaiCall *call = openai_stream_add_call(reply);
        call->name = g_strdup(json_text(item, "name"));
        g_string_assign(call->arguments, json_text(item, "arguments"));
    }
    return narration;
}

static cJSON *list_calls(const OpenaiStream *reply)
{
    cJSON *calls = reply->calls->len ? cJSON_CreateArray() : NULL;
    ARRAY_EACH (const OpenaiCall, call, reply->calls)
        step_add_call(calls, call->name ? call->name : "",
                      call->arguments->len ? call->arguments->str : "{}");
    return calls;
}

static EngineResult cut_answer(const Invocation *self, const char *text)
{
    const EngineRequest *request = self->request;
    bool may_be_a_call = offered_tools(self) && (*text == '{' || call_markup_find(text));
    if (!*text || may_be_a_call)
        return outcome_of(ENGINE_HOPELESS,
                          "the model used up REPLY_TOKENS (%d) before it answered; raise it",
                          (int)openai_reply_tokens(self->model));
    if (request->on_text)
        request->on_text(REPLY_WAS_CUT, request->data);
    return (EngineResult){ENGINE_ANSWERED, g_strconcat(text, REPLY_WAS_CUT, NULL)};
}

/* This and the next return false once they have set the result. */
static bool run_calls(Invocation *self, const cJSON *calls, bool are_whole)
{
    const EngineRequest *request = self->request;
    JSON_EACH (call, calls) {
        g_auto(CallAnswer) answer = are_whole
                                        ? request->call(json_text(call, "name"),
                                                        json_text(call, "arguments"), request->data)
                                        : (CallAnswer){g_strdup(CALL_WAS_CUT), .is_error = true};
        if (answer.ends_invocation) {
            self->result = (EngineResult){ENGINE_ENDED};
            return false;
        }
        openai_history_add_result(self->history, &answer);
    }
    return true;
}

static bool take_step(Invocation *self)
{
    const EngineRequest *request = self->request;
    int64_t started_at = clock_deadline(0);
    g_autoptr(OpenaiStream) reply = ask(self);
    if (!reply)
        return false;
    g_autofree char *text = read_text(self, reply);
    g_autoptr(cJSON) calls = list_calls(reply);
    EngineStep step = {reply->model,        *text ? text : NULL,  calls,
                       reply->input_tokens, reply->output_tokens, clock_deadline(0) - started_at,
                       reply->cached_tokens};
    self->cost_micros += reply->cost_micros;
    self->short_waits = 0;
    if (request->on_step)
        request->on_step(&step, request->data);

    bool is_cut = is_cut_short(reply);
    if (reply->error) {
        self->result = outcome_of(ENGINE_FAILED, "%s", openai_error_message(reply->error));
    } else if (text_is(reply->finish_reason, "content_filter")) {
        self->result = outcome_of(ENGINE_HOPELESS, "the model's provider refused this request");
    } else if (calls && (!is_cut || turn_on(&self->has_cut_call))) {
        openai_history_add_step(self->history, text, reply);
        return run_calls(self, calls, !is_cut);
    } else if (is_cut) {
        self->result = cut_answer(self, calls ? "" : text);
    } else {
        self->result = (EngineResult){ENGINE_ANSWERED, g_steal_pointer(&text)};
    }
    return false;
}

static EngineResult invoke(Model *model, const EngineRequest *request)
{
    g_autoptr(OpenaiHistory) history = openai_history_new(request);
    g_autoptr(GString) complaints = g_string_new(NULL);
    Invocation self = {model, request, history, input_tokens(model), complaints};
    bool goes_on = true;
    for (int step = 0; goes_on && step < MAX(request->max_steps, 1); step++)
        goes_on = take_step(&self);
    /* Not kept, since the owner may mend the server at any time. */
    if (has_quirk(&self, QUIRK_NO_TOOLS))
        log_warn("%s cannot call tools, so it answers without them", model->name);
    model->traits.quirks &= ~(int64_t)QUIRK_NO_TOOLS;
    if (goes_on)
        self.result = outcome_out_of_steps(request->max_steps);
    self.result.cost_micros = self.cost_micros;
    return self.result;
}

const Engine openai_engine = {"openai", input_tokens, invoke, openai_check, openai_probe};
