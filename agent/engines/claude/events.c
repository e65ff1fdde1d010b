#include "engines/claude/events.h"

#include "base/clock.h"
#include "base/text.h"
#include "engines/outcome.h"
#include "engines/think_filter.h"

#include <string.h>

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

/* The model's message that is being received. */
typedef struct {
    char *id, *model, *stop_reason;
    bool is_streaming, has_content;
    GString *text;
    cJSON *calls;
    int64_t input_tokens, output_tokens, cached_tokens;
} Reply;

struct ClaudeEvents {
    const EngineRequest *request;
    bool has_started, has_reached_api;
    int64_t requested_at, resets_at;
    Reply *reply;
    ThinkFilter *visible;
    GString *earlier_parts; /* Of an answer that went on after the length limit. */
    GHashTable *call_ids;
    bool was_cut;
    char *error_kind;
    cJSON *result;
};

static void reply_free(Reply *reply)
{
    g_free(reply->id);
    g_free(reply->model);
    g_free(reply->stop_reason);
    g_string_free(reply->text, true);
    cJSON_Delete(reply->calls);
    g_free(reply);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

ClaudeEvents *claude_events_new(const EngineRequest *request)
{
    ClaudeEvents *events = g_new(ClaudeEvents, 1);
    *events = (ClaudeEvents){
        .request = request,
        .requested_at = clock_deadline(0),
        .visible = think_filter_new(request->on_text, request->data, false),
        .earlier_parts = g_string_new(NULL),
        .call_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return events;
}

void claude_events_free(ClaudeEvents *events)
{
    g_clear_pointer(&events->reply, reply_free);
    think_filter_free(events->visible);
    g_string_free(events->earlier_parts, true);
    g_hash_table_unref(events->call_ids);
    g_free(events->error_kind);
    cJSON_Delete(events->result);
    g_free(events);
}

static void end_reply(ClaudeEvents *events)
{
    const EngineRequest *request = events->request;
    g_autoptr(Reply) reply = g_steal_pointer(&events->reply);
    if (!reply)
        return;
    bool is_at_limit = text_is(reply->stop_reason, "max_tokens");
    bool has_calls = json_first(reply->calls) != NULL;
    events->was_cut = is_at_limit || text_is(reply->stop_reason, "refusal");
    if (has_calls)
        g_string_truncate(events->earlier_parts, 0);
    if (is_at_limit && !has_calls) {
        g_string_append(events->earlier_parts, reply->text->str);
    } else {
        think_filter_finish(events->visible, events->was_cut);
        think_filter_free(events->visible);
        events->visible = think_filter_new(request->on_text, request->data, false);
    }

    g_autofree char *text = think_filter_text(reply->text->str);
    EngineStep step = {
        reply->model,        *text ? text : NULL,  has_calls ? reply->calls : NULL,
        reply->input_tokens, reply->output_tokens, clock_deadline(0) - events->requested_at,
        reply->cached_tokens};
    if (request->on_step)
        request->on_step(&step, request->data);
}

static void take_progress(Reply *reply, const cJSON *usage, const char *stop_reason)
{
    int64_t input = json_int(usage, "input_tokens") + json_int(usage, "cache_read_input_tokens") +
                    json_int(usage, "cache_creation_input_tokens");
    reply->input_tokens = MAX(reply->input_tokens, input);
    reply->cached_tokens = MAX(reply->cached_tokens, json_int(usage, "cache_read_input_tokens"));
    reply->output_tokens = MAX(reply->output_tokens, json_int(usage, "output_tokens"));
    if (stop_reason)
        text_replace(&reply->stop_reason, stop_reason);
}

static Reply *reply_for(ClaudeEvents *events, const cJSON *message)
{
    if (events->reply && !text_is(events->reply->id, json_text(message, "id")))
        end_reply(events);
    if (!events->reply) {
        events->reply = g_new(Reply, 1);
        *events->reply = (Reply){.id = g_strdup(json_text(message, "id")),
                                 .model = g_strdup(json_text(message, "model")),
                                 .text = g_string_new(NULL),
                                 .calls = cJSON_CreateArray()};
    }
    events->has_reached_api = true;
    take_progress(events->reply, json_get(message, "usage"), json_text(message, "stop_reason"));
    return events->reply;
}

static const char *bare_name(const char *name)
{
    bool is_ours = name && g_str_has_prefix(name, CLAUDE_TOOL_PREFIX);
    return is_ours ? name + strlen(CLAUDE_TOOL_PREFIX) : NULL;
}

static void take_block(ClaudeEvents *events, Reply *reply, const cJSON *block)
{
    const char *type = json_text(block, "type"), *text = json_text(block, "text");
    const char *id = json_text(block, "id"), *name = json_text(block, "name");
    if (text_is(type, "text") && text) {
        reply->has_content = true;
        g_string_append(reply->text, text);
        if (!reply->is_streaming)
            think_filter_add(events->visible, text);
    } else if (text_is(type, "tool_use") && id && name) {
        reply->has_content = true;
        g_autofree char *arguments = json_print(json_get(block, "input"));
        step_add_call(reply->calls, bare_name(name) ? bare_name(name) : name,
                      arguments ? arguments : "{}");
        g_hash_table_add(events->call_ids, g_strdup(id));
    }
}

static void take_assistant(ClaudeEvents *events, const cJSON *event)
{
    const cJSON *message = json_get(event, "message");
    if (json_text(event, "error")) {
        text_replace(&events->error_kind, json_text(event, "error"));
    } else if (!text_is(json_text(message, "model"), "<synthetic>")) {
        Reply *reply = reply_for(events, message);
        JSON_EACH (block, json_get(message, "content"))
            take_block(events, reply, block);
    }
}

/* Left alone, the CLI would run the calls of a broken message, and have the model carry on or
 * start afresh as it likes, so that the parts cannot be joined. */
static bool drop_broken_reply(ClaudeEvents *events, EngineResult *result)
{
    g_autoptr(Reply) reply = g_steal_pointer(&events->reply);
    if (reply->has_content)
        *result = outcome_of(ENGINE_FAILED, "the model's answer broke off");
    return !reply->has_content;
}

static bool take_stream_event(ClaudeEvents *events, const cJSON *event, EngineResult *result)
{
    const char *type = json_text(event, "type"), *piece = json_text(event, "delta.text");
    Reply *reply = events->reply;
    bool starts = text_is(type, "message_start"), stops = text_is(type, "message_stop");
    if ((starts || stops) && reply && reply->is_streaming && !reply->stop_reason &&
        !drop_broken_reply(events, result))
        return false;
    if (starts) {
        reply_for(events, json_get(event, "message"))->is_streaming = true;
    } else if (stops) {
        end_reply(events);
    } else if (reply && text_is(type, "message_delta")) {
        take_progress(reply, json_get(event, "usage"), json_text(event, "delta.stop_reason"));
    } else if (reply && piece) {
        reply->has_content = true;
        think_filter_add(events->visible, piece);
    }
    return true;
}

static bool check_start(ClaudeEvents *events, const cJSON *init, EngineResult *result)
{
    const cJSON *tools = events->request->tools;
    JSON_EACH (tool, json_get(init, "tools")) {
        const char *name = cJSON_GetStringValue(tool);
        if (!json_find(tools, "name", bare_name(name))) {
            *result = outcome_of(ENGINE_UNAVAILABLE,
                                 "the claude CLI offers the model a tool that is not cronclaw's "
                                 "(%s); check its managed settings, or update cronclaw",
                                 name ? name : "unnamed");
            return false;
        }
    }
    const cJSON *server = json_find(json_get(init, "mcp_servers"), "name", CLAUDE_SERVER);
    events->has_started = !json_first(tools) || text_is(json_text(server, "status"), "connected");
    if (!events->has_started)
        *result = outcome_of(ENGINE_FAILED, "the claude CLI did not connect to cronclaw's tools");
    return events->has_started;
}

bool claude_events_take(ClaudeEvents *events, const char *line, EngineResult *result)
{
    g_autoptr(cJSON) event = json_parse(line, -1, NULL);
    const char *type = json_text(event, "type");
    if (text_is(type, "system") && text_is(json_text(event, "subtype"), "init"))
        return check_start(events, event, result);
    if (text_is(type, "stream_event"))
        return take_stream_event(events, json_get(event, "event"), result);
    if (text_is(type, "assistant"))
        take_assistant(events, event);
    else if (text_is(type, "system") && text_is(json_text(event, "status"), "requesting"))
        events->requested_at = clock_deadline(0);
    else if (text_is(json_text(event, "rate_limit_info.status"), "rejected"))
        events->resets_at = json_int(event, "rate_limit_info.resetsAt") * SECOND_MS;
    else if (text_is(type, "result") && !events->result)
        events->result = g_steal_pointer(&event);
    return true;
}

ClaudeCallState claude_events_admit_call(ClaudeEvents *events, const char *id)
{
    if (!events->has_started || (events->reply && events->reply->is_streaming) ||
        (id && !g_hash_table_contains(events->call_ids, id)))
        return CLAUDE_CALL_EARLY;
    end_reply(events);
    return events->was_cut ? CLAUDE_CALL_CUT : CLAUDE_CALL_WHOLE;
}

static EngineOutcome classify(const ClaudeEvents *events)
{
    static const char *const lasting[] = {"authentication_failed", "billing_error", "rate_limit",
                                          NULL};
    const char *kind = events->error_kind;
    int64_t status = json_int(events->result, "api_error_status");
    if (kind && g_strv_contains(lasting, kind))
        return ENGINE_UNAVAILABLE;
    if (status)
        return outcome_for_status(status, json_text(events->result, "result"));
    if (text_is(kind, "invalid_request") || text_is(kind, "max_output_tokens"))
        return ENGINE_HOPELESS;
    bool has_no_server = text_is(kind, "server_error") && !events->has_reached_api;
    return has_no_server ? ENGINE_UNAVAILABLE : ENGINE_FAILED;
}

static EngineResult describe_failure(const ClaudeEvents *events)
{
    const cJSON *result = events->result;
    const char *said = json_text(result, "result");
    if (text_is(json_text(result, "subtype"), "error_max_turns"))
        return outcome_out_of_steps(events->request->max_steps);
    if (!json_bool(result, "is_error") || !text_is_set(said))
        said = cJSON_GetStringValue(json_first(json_get(result, "errors")));
    if (!said)
        said = json_text(result, "terminal_reason");
    const char *fix = text_is(events->error_kind, "authentication_failed")
                          ? ". Run `claude setup-token` and put the token in .env as "
                            "CLAUDE_CODE_OAUTH_TOKEN, or check ANTHROPIC_API_KEY"
                          : "";
    EngineResult failure =
        outcome_of(classify(events), "the claude CLI failed: %s%s", said ? said : "no reason", fix);
    if (failure.outcome == ENGINE_UNAVAILABLE)
        failure.retry_at = MIN(events->resets_at, clock_now() + MAX_WAIT_MS);
    return failure;
}

int64_t claude_events_cost_micros(const ClaudeEvents *events)
{
    return dollars_as_micros(json_get(events->result, "total_cost_usd"));
}

EngineResult claude_events_finish(ClaudeEvents *events, int status, const char *errors)
{
    const cJSON *result = events->result;
    if (!result) {
        /* Before its first event the CLI has not seen the request, so the set-up is at fault. */
        bool cannot_start = !events->has_started && (status == 1 || status == STATUS_CANNOT_RUN ||
                                                     status == STATUS_NOT_FOUND);
        return outcome_of(cannot_start ? ENGINE_UNAVAILABLE : ENGINE_FAILED,
                          "the claude CLI ended with status %d and no result%s%s", status,
                          *errors ? ": " : "", errors);
    }
    end_reply(events);
    if (!cJSON_IsFalse(json_get(result, "is_error")) || !json_text(result, "result") ||
        !text_is(json_text(result, "terminal_reason"), "completed"))
        return describe_failure(events);
    if (status != 0)
        return outcome_of(ENGINE_FAILED, "the claude CLI ended with status %d", status);
    if (!events->has_started)
        return outcome_of(ENGINE_FAILED, "the claude CLI did not say which tools it offers");
    g_string_append(events->earlier_parts, json_text(result, "result"));
    return (EngineResult){ENGINE_ANSWERED, think_filter_text(events->earlier_parts->str)};
}
