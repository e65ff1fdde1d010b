/* A regular expression that is used once. Each pattern must be valid. */
#pragma once

#include <glib.h>

/* The first group of the first match; NULL without a match, or for a NULL text. */
char *pattern_group(const char *pattern, GRegexCompileFlags flags, const char *text);
/* The text with each match replaced; \1 stands for the first group. */
char *pattern_replace(const char *pattern, GRegexCompileFlags flags, const char *text,
                      const char *replacement);

/* A loop over the matches, each a GMatchInfo. The text must outlive it. */
#define PATTERN_EACH(match, pattern, flags, text)                                                  \
    for (g_autoptr(GMatchInfo) match = pattern_match(pattern, flags, text);                        \
         g_match_info_matches(match); g_match_info_next(match, NULL))
GMatchInfo *pattern_match(const char *pattern, GRegexCompileFlags flags, const char *text);
