#include "engines/openai/text_calls.h"

#include "base/text.h"
#include "engines/outcome.h"

#include <string.h>

#define OPENER "<tool_call>"
#define CLOSER "</tool_call>"
#define FENCE "```"

static bool add_call(cJSON *calls, const cJSON *call, const cJSON *tools)
{
    if (cJSON_IsObject(json_get(call, "function")))
        call = json_get(call, "function");
    const char *name = json_text(call, "name");
    const cJSON *given = json_get(call, json_get(call, "arguments") ? "arguments" : "parameters");
    /* With a description, it is the model showing a tool's definition. */
    if (!name || !tools_include(tools, name) || json_get(call, "description"))
        return false;
    g_autofree char *arguments =
        cJSON_IsString(given) ? g_strdup(given->valuestring) : json_print(given);
    step_add_call(calls, name, arguments ? arguments : "{}");
    return true;
}

static bool add_calls(cJSON *calls, const char *text, size_t length, const cJSON *tools)
{
    g_autoptr(cJSON) json = json_parse(text, (gssize)length, NULL);
    if (!cJSON_IsArray(json))
        return add_call(calls, json, tools);
    JSON_EACH (call, json) {
        if (!add_call(calls, call, tools))
            return false;
    }
    return json_first(json) != NULL;
}

static bool add_whole_text(cJSON *calls, const char *text, const cJSON *tools)
{
    const char *start = text, *end = text + strlen(text);
    if (g_str_has_prefix(text, FENCE) && g_str_has_suffix(text, FENCE) && strchr(text, '\n')) {
        start = strchr(text, '\n');
        end -= strlen(FENCE);
    }
    return add_calls(calls, start, (size_t)(end - start), tools);
}

static bool add_tagged(cJSON *calls, const char *text, const cJSON *tools)
{
    for (const char *start = text; start; start = strstr(start, OPENER)) {
        start += strlen(OPENER);
        const char *end = strstr(start, CLOSER);
        size_t length = end ? (size_t)(end - start) : strlen(start);
        if (!add_calls(calls, start, length, tools))
            return false;
        start += length;
    }
    return true;
}

static bool ends_in_code(const char *text)
{
    bool is_code = false;
    for (; *text; text++)
        is_code ^= *text == '`';
    return is_code;
}

cJSON *openai_text_calls(const char *text, const cJSON *tools, char **narration)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const char *tag = strchr("{[`", *trimmed) ? NULL : strstr(trimmed, OPENER);
    g_autofree char *before = g_strchomp(g_strndup(trimmed, tag ? (size_t)(tag - trimmed) : 0));
    g_autoptr(cJSON) calls = cJSON_CreateArray();
    if (tag ? ends_in_code(before) || !add_tagged(calls, tag, tools)
            : !add_whole_text(calls, trimmed, tools))
        return NULL;
    *narration = g_steal_pointer(&before);
    return g_steal_pointer(&calls);
}
