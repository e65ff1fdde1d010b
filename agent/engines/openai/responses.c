#include "engines/openai/responses.h"

#include "base/text.h"

static void copy(cJSON *target, const char *key, const cJSON *source, const char *path)
{
    if (json_get(source, path))
        cJSON_AddItemToObject(target, key, cJSON_Duplicate(json_get(source, path), true));
}

static void add_message(cJSON *input, const cJSON *message)
{
    cJSON *item = json_append_object(input);
    copy(item, "role", message, "role");
    if (json_text(message, "content")) {
        copy(item, "content", message, "content");
        return;
    }
    cJSON *parts = cJSON_AddArrayToObject(item, "content");
    JSON_EACH (given, json_get(message, "content")) {
        cJSON *part = json_append_object(parts);
        json_add_text(part, "type", json_text(given, "text") ? "input_text" : "input_image");
        copy(part, "text", given, "text");
        copy(part, "prompt_cache_breakpoint", given, "prompt_cache_breakpoint");
        copy(part, "image_url", given, "image_url.url");
        json_add_text(part, "detail", json_text(given, "text") ? NULL : "auto");
    }
}

/* The call has been mended and perhaps shortened; all else is from the server's own item. */
static void add_call(cJSON *input, const cJSON *call, const cJSON *original)
{
    cJSON *item = json_append_object(input);
    json_add_text(item, "type", "function_call");
    copy(item, "call_id", call, "id");
    copy(item, "name", call, "function.name");
    copy(item, "arguments", call, "function.arguments");
    for (const cJSON *field = original ? original->child : NULL; field; field = field->next)
        if (!json_get(item, field->string))
            copy(item, field->string, original, field->string);
}

static void add_step(cJSON *input, const cJSON *message)
{
    const cJSON *call = json_first(json_get(message, "tool_calls"));
    JSON_EACH (item, json_get(message, "output")) {
        if (!text_is(json_text(item, "type"), "function_call")) {
            cJSON_AddItemToArray(input, cJSON_Duplicate(item, true));
        } else if (call) {
            add_call(input, call, item);
            call = call->next;
        }
    }
    for (; call; call = call->next)
        add_call(input, call, NULL);
}

static void add_input(cJSON *input, const cJSON *messages)
{
    JSON_EACH (message, messages) {
        if (json_get(message, "tool_calls")) {
            add_step(input, message);
        } else if (json_get(message, "tool_call_id")) {
            cJSON *item = json_append_object(input);
            json_add_text(item, "type", "function_call_output");
            copy(item, "call_id", message, "tool_call_id");
            copy(item, "output", message, "content");
        } else {
            add_message(input, message);
        }
    }
}

cJSON *responses_request(const cJSON *chat)
{
    cJSON *body = cJSON_CreateObject();
    copy(body, "model", chat, "model");
    cJSON *tools = json_get(chat, "tools") ? cJSON_AddArrayToObject(body, "tools") : NULL;
    JSON_EACH (given, json_get(chat, "tools")) {
        cJSON *tool = cJSON_Duplicate(json_get(given, "function"), true);
        json_add_text(tool, "type", "function");
        cJSON_AddFalseToObject(tool, "strict"); /* Or every parameter becomes required. */
        cJSON_AddItemToArray(tools, tool);
    }
    add_input(cJSON_AddArrayToObject(body, "input"), json_get(chat, "messages"));
    cJSON_AddTrueToObject(body, "stream");
    /* Nothing is kept on the server, so the reasoning has to travel with the requests. */
    cJSON_AddFalseToObject(body, "store");
    cJSON_AddRawToObject(body, "include", "[\"reasoning.encrypted_content\"]");
    copy(body, "max_output_tokens", chat, "max_tokens");
    copy(body, "max_output_tokens", chat, "max_completion_tokens");
    copy(body, "temperature", chat, "temperature");
    return body;
}

static void take_item(cJSON *delta, const cJSON *item)
{
    cJSON_AddItemToArray(cJSON_AddArrayToObject(delta, "output"), cJSON_Duplicate(item, true));
    if (!text_is(json_text(item, "type"), "function_call"))
        return;
    cJSON *call = json_append_object(cJSON_AddArrayToObject(delta, "tool_calls"));
    copy(call, "id", item, "call_id");
    cJSON *function = cJSON_AddObjectToObject(call, "function");
    copy(function, "name", item, "name");
    copy(function, "arguments", item, "arguments");
}

static void take_ending(cJSON *chunk, cJSON *choice, const cJSON *response)
{
    const char *reason = json_text(response, "incomplete_details.reason");
    json_add_text(choice, "finish_reason",
                  !reason                             ? "stop"
                  : text_is(reason, "content_filter") ? reason
                                                      : "length");
    copy(chunk, "model", response, "model");
    cJSON *usage = cJSON_AddObjectToObject(chunk, "usage");
    copy(usage, "prompt_tokens", response, "usage.input_tokens");
    copy(usage, "prompt_tokens_details", response, "usage.input_tokens_details");
    copy(usage, "completion_tokens", response, "usage.output_tokens");
}

cJSON *responses_chunk(const cJSON *event)
{
    const char *type = json_text(event, "type");
    if (!type || !g_str_has_prefix(type, "response."))
        return NULL;
    cJSON *chunk = cJSON_CreateObject();
    cJSON *choice = json_append_object(cJSON_AddArrayToObject(chunk, "choices"));
    cJSON *delta = cJSON_AddObjectToObject(choice, "delta");
    if (text_is(type, "response.output_text.delta") || text_is(type, "response.refusal.delta"))
        copy(delta, "content", event, "delta");
    else if (text_is(type, "response.output_item.done") && cJSON_IsObject(json_get(event, "item")))
        take_item(delta, json_get(event, "item"));
    else if (text_is(type, "response.completed") || text_is(type, "response.incomplete"))
        take_ending(chunk, choice, json_get(event, "response"));
    else if (text_is(type, "response.failed"))
        copy(chunk, "error", event, "response.error");
    return chunk;
}
