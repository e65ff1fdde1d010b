#include "engines/openai/text_calls.h"

#include "base/pattern.h"
#include "base/text.h"
#include "engines/call_markup.h"
#include "engines/outcome.h"

#include <string.h>

#define FENCE "```"

static bool add_call(cJSON *calls, const cJSON *call, const cJSON *tools)
{
    if (cJSON_IsObject(json_get(call, "function")))
        call = json_get(call, "function");
    const char *name = json_text(call, "name");
    const cJSON *given = json_get(call, json_get(call, "arguments") ? "arguments" : "parameters");
    /* With a description, it is the model showing a tool's definition. */
    if (!json_find(tools, "name", name) || json_get(call, "description"))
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

/* Templates that put a mark before JSON. */
static bool add_marked(cJSON *calls, const char *text, const cJSON *tools)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?:<tool_call>|\\[TOOL_CALLS\\]|<\\|python_tag\\|>|"
                                               "<\\|tool_call\\|>)(.*?)(?:</tool_call>|\\z)",
                                               text, G_REGEX_DOTALL | G_REGEX_RAW, 0);
    for (char **part = parts; part[0] && part[1]; part += 2)
        if (!add_whole_text(calls, part[1], tools))
            return false;
    return json_first(calls) != NULL;
}

static bool add_parameters(cJSON *arguments, const char *text)
{
    PATTERN_EACH (
        match,
        "(?:parameter(?:=| name=\")|<arg_key>)([\\w-]+)(?:</arg_key>\\s*<arg_value|[^>]*)>\\n?(.*?)"
        "\\n?</(?:[^<>]*parameter|arg_value)>",
        G_REGEX_DOTALL | G_REGEX_RAW, text) {
        g_autofree char *key = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        json_add_text(arguments, key, value);
    }
    return arguments->child != NULL;
}

/* Templates that give a name, and then JSON or a tag for each parameter. */
static bool add_named(cJSON *calls, const char *text, const cJSON *tools)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?:<function=|\\[TOOL_CALLS\\]|(?:to=|begin\\|>)functions\\.|<tool_call>|invoke name=\"|"
        "tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?)\\s*([\\w-]+)",
        text, G_REGEX_RAW, 0);
    for (char **part = *parts ? parts + 1 : parts; part[0] && part[1]; part += 2) {
        g_autoptr(cJSON) tagged = cJSON_CreateObject();
        const char *start = strchr(part[1], '{'), *end = strrchr(part[1], '}');
        g_autoptr(cJSON) arguments = add_parameters(tagged, part[1]) ? g_steal_pointer(&tagged)
                                     : start && end > start
                                         ? json_parse(start, end - start + 1, NULL)
                                         : NULL;
        if (!arguments || !json_find(tools, "name", part[0]))
            return false;
        g_autofree char *printed = json_print(arguments);
        step_add_call(calls, part[0], printed);
    }
    return json_first(calls) != NULL;
}

cJSON *openai_text_calls(const char *text, const cJSON *tools, char **narration)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autoptr(cJSON) calls = cJSON_CreateArray();
    const char *start = trimmed;
    if (!add_whole_text(calls, trimmed, tools)) {
        start = json_first(calls) ? NULL : call_markup_find(trimmed);
        if (!start || !(add_marked(calls, start, tools) ||
                        (!json_first(calls) && add_named(calls, start, tools))))
            return NULL;
    }
    *narration = g_strchomp(g_strndup(trimmed, (size_t)(start - trimmed)));
    return g_steal_pointer(&calls);
}
