#include "engines/openai/stream.h"

#include "base/text.h"
#include "engines/openai/attached.h"
#include "engines/openai/responses.h"
#include "engines/outcome.h"

#include <string.h>

#define MAX_CALLS 128

static void call_free(void *data)
{
    OpenaiCall *call = data;
    g_free(call->id);
    g_free(call->name);
    g_string_free(call->arguments, true);
    cJSON_Delete(call->attached);
    g_free(call);
}

OpenaiStream *openai_stream_new(ShowText show, void *data, bool holds_calls)
{
    OpenaiStream *stream = g_new(OpenaiStream, 1);
    *stream = (OpenaiStream){.visible = think_filter_new(show, data, holds_calls),
                             .calls = g_ptr_array_new_with_free_func(call_free),
                             .attached = cJSON_CreateObject(),
                             .line = g_string_new(NULL),
                             .document = g_string_new(NULL)};
    return stream;
}

void openai_stream_free(OpenaiStream *stream)
{
    think_filter_free(stream->visible);
    g_ptr_array_unref(stream->calls);
    cJSON_Delete(stream->attached);
    cJSON_Delete(stream->error);
    g_free(stream->model);
    g_free(stream->finish_reason);
    g_string_free(stream->line, true);
    g_string_free(stream->document, true);
    g_free(stream);
}

const cJSON *openai_error(const cJSON *body)
{
    /* Gemini puts its error in a list. */
    body = cJSON_IsArray(body) ? json_first(body) : body;
    const cJSON *places[] = {json_get(body, "error"), json_get(body, "x_groq.error"),
                             json_get(json_first(json_get(body, "choices")), "error")};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (cJSON_IsObject(places[i]) || cJSON_IsString(places[i]))
            return places[i];
    return NULL;
}

const char *openai_error_message(const cJSON *body)
{
    const cJSON *error = openai_error(body);
    return cJSON_IsString(error) ? error->valuestring : json_text(error ? error : body, "message");
}

static void set_error(OpenaiStream *stream, const char *message)
{
    cJSON_Delete(stream->error);
    stream->error = cJSON_CreateObject();
    json_add_text(stream->error, "error", message);
}

OpenaiCall *openai_stream_add_call(OpenaiStream *stream)
{
    OpenaiCall *call = g_new(OpenaiCall, 1);
    *call = (OpenaiCall){.arguments = g_string_new(NULL), .attached = cJSON_CreateObject()};
    g_ptr_array_add(stream->calls, call);
    if (stream->calls->len > MAX_CALLS)
        set_error(stream, "the model made more than " G_STRINGIFY(MAX_CALLS) " calls at once");
    return call;
}

static bool is_whole_json(const GString *text)
{
    g_autoptr(cJSON) json = json_parse(text->str, (gssize)text->len, NULL);
    return json != NULL;
}

/* An index may be absent, or the same for every call, and so may an id. */
static OpenaiCall *call_for(OpenaiStream *stream, const cJSON *piece)
{
    const char *id = json_text(piece, "id"), *name = json_text(piece, "function.name");
    int64_t index = json_int(piece, "index");
    bool has_index = json_is_number(json_get(piece, "index"));
    for (guint i = stream->calls->len; i > 0; i--) {
        OpenaiCall *call = stream->calls->pdata[i - 1];
        if (has_index && call->index != index)
            continue;
        bool is_new = text_is_set(id) && call->id
                          ? !text_is(id, call->id)
                          : text_is_set(name) && call->name &&
                                (!text_is(name, call->name) || is_whole_json(call->arguments));
        if (!is_new)
            return call;
        break;
    }
    OpenaiCall *call = openai_stream_add_call(stream);
    call->index = index;
    return call;
}

static void keep_first(char **slot, const char *text)
{
    if (!*slot && text_is_set(text))
        *slot = g_strdup(text);
}

static void take_call_piece(OpenaiStream *stream, const cJSON *piece)
{
    OpenaiCall *call = call_for(stream, piece);
    keep_first(&call->id, json_text(piece, "id"));
    keep_first(&call->name, json_text(piece, "function.name"));
    const cJSON *arguments = json_get(piece, "function.arguments");
    g_autofree char *printed = cJSON_IsObject(arguments) ? json_print(arguments) : NULL;
    if (printed || cJSON_IsString(arguments))
        g_string_append(call->arguments, printed ? printed : arguments->valuestring);
    attached_take(call->attached, piece, (const char *[]){"index", "id", "type", "function", NULL});
}

static void take_delta(OpenaiStream *stream, const cJSON *delta)
{
    if (json_text(delta, "content"))
        think_filter_add(stream->visible, json_text(delta, "content"));
    JSON_EACH (part, json_get(delta, "content")) {
        if (text_is(json_text(part, "type"), "text") && json_text(part, "text"))
            think_filter_add(stream->visible, json_text(part, "text"));
        else
            attached_take_item(stream->attached, "content", part);
    }
    if (json_text(delta, "refusal"))
        think_filter_add(stream->visible, json_text(delta, "refusal"));
    JSON_EACH (piece, json_get(delta, "tool_calls")) {
        if (!stream->error)
            take_call_piece(stream, piece);
    }
    attached_take(stream->attached, delta,
                  (const char *[]){"role", "index", "content", "refusal", "tool_calls", NULL});
}

static void take_chunk(OpenaiStream *stream, const char *text, size_t length)
{
    g_autoptr(cJSON) chunk = json_parse(text, (gssize)length, NULL);
    if (!chunk) {
        /* Skipping it could leave a hole in the answer or in a call. */
        g_autofree char *shown = text_one_line(text, 120);
        g_autofree char *message = g_strconcat("not a chat completion: ", shown, NULL);
        set_error(stream, message);
        return;
    }
    cJSON *translated = responses_chunk(chunk);
    if (translated) {
        cJSON_Delete(chunk);
        chunk = translated;
    }
    if (openai_error(chunk) || stream->is_error_event) {
        stream->error = g_steal_pointer(&chunk);
        return;
    }
    const cJSON *choice = json_first(json_get(chunk, "choices"));
    take_delta(stream, json_get(choice, json_get(choice, "delta") ? "delta" : "message"));
    keep_first(&stream->finish_reason, json_text(choice, "finish_reason"));
    keep_first(&stream->model, json_text(chunk, "model"));
    const cJSON *usage =
        json_get(chunk, json_get(chunk, "x_groq.usage") ? "x_groq.usage" : "usage");
    if (cJSON_IsObject(usage)) {
        stream->input_tokens = json_int(usage, "prompt_tokens");
        stream->output_tokens = json_int(usage, "completion_tokens");
        stream->cached_tokens = json_int(usage, "prompt_tokens_details.cached_tokens");
        stream->cost_micros = dollars_as_micros(json_get(usage, "cost"));
    }
}

static const char *field(const char *line, const char *name)
{
    if (!g_str_has_prefix(line, name))
        return NULL;
    return line + strlen(name) + strspn(line + strlen(name), " ");
}

static bool take_line(OpenaiStream *stream)
{
    GString *line = stream->line;
    if (line->len && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    const char *data = field(line->str, "data:"), *event = field(line->str, "event:");
    bool is_done = text_is(data, "[DONE]");
    if (field(line->str, "error:")) { /* Older builds of llama.cpp. */
        data = field(line->str, "error:");
        stream->is_error_event = true;
    }
    if (text_is_set(data) && !is_done)
        take_chunk(stream, data, line->len - (size_t)(data - line->str));
    else if (event)
        stream->is_error_event = text_is(event, "error");
    else if (!data && line->str[0] != ':' && !field(line->str, "id:") &&
             !field(line->str, "retry:"))
        g_string_append_len(stream->document, line->str, (gssize)line->len);
    g_string_truncate(line, 0);
    return !stream->error && !is_done;
}

bool openai_stream_feed(OpenaiStream *stream, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] != '\n')
            g_string_append_c(stream->line, bytes[i]);
        else if (!take_line(stream))
            return false;
    }
    return true;
}

void openai_stream_finish(OpenaiStream *stream)
{
    /* After the finish reason only the token counts can be lost. */
    if (!stream->error && !stream->finish_reason)
        take_line(stream);
    if (!stream->error && !stream->finish_reason && stream->document->len)
        take_chunk(stream, stream->document->str, stream->document->len);
}
