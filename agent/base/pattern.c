#include "base/pattern.h"

GMatchInfo *pattern_match(const char *pattern, GRegexCompileFlags flags, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

char *pattern_group(const char *pattern, GRegexCompileFlags flags, const char *text)
{
    g_autoptr(GMatchInfo) match = text ? pattern_match(pattern, flags, text) : NULL;
    return match && g_match_info_matches(match) ? g_match_info_fetch(match, 1) : NULL;
}

char *pattern_replace(const char *pattern, GRegexCompileFlags flags, const char *text,
                      const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    char *replaced = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(text);
}
