#include "engines/call_markup.h"

#include "base/pattern.h"

#define SKIP_CODE "(?s:```.*?```|`[^`\\n]*`)(*SKIP)(*FAIL)|"

const char *call_markup_find(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(
        SKIP_CODE "<(?:\\w+:)?(?:tool_calls?|function_calls?)>\\s*(?:[{[<]|[\\w-]+\\s*[<{(])|"
                  "<function=|<invoke name=|<chat_call |\\[TOOL_(?:CALLS|REQUEST)\\]|"
                  "<\\|(?:python_tag|tool_call)|<｜(?:tool▁call|DSML)|"
                  "(?:<\\|\\w+\\|>\\w*\\s*)*\\bto=functions\\.",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    return g_regex_match(regex, text, 0, &match) && g_match_info_fetch_pos(match, 0, &start, NULL)
               ? text + start
               : NULL;
}

bool call_markup_is_in(const char *text, const cJSON *tools)
{
    if (call_markup_find(text))
        return true;
    /* At the start of a line, since within a sentence a call is being talked about. */
    PATTERN_EACH (match,
                  "(?|^\\[?(?:print\\()?(?:\\w+\\.)?([\\w-]+)\\((?:\\w+=|\\{|\\))|"
                  "^\\[?\\s*\\{\\s*(?:\"type\":\\s*\"\\w+\",\\s*)?(?:\"function\":\\s*\\{\\s*)?"
                  "\"(?:name|tool|tool_name|function|action)\":\\s*\"([\\w-]+)\",\\s*"
                  "\"(?:arguments|parameters|args|input|action_input)\"|"
                  "^Action: *([\\w-]+)\\s+Action Input:)",
                  G_REGEX_MULTILINE | G_REGEX_RAW, text) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (json_find(tools, "name", name))
            return true;
    }
    return false;
}
