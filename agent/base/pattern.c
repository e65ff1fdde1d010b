#include "base/pattern.h"

char *pattern_group(const char *pattern, GRegexCompileFlags flags, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *pattern_replace(const char *pattern, GRegexCompileFlags flags, const char *text,
                      const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    char *replaced = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(text);
}
