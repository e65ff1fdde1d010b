/* A regular expression that is used once. Each pattern must be valid. */
#pragma once

#include <glib.h>

/* The first group of the first match; NULL without a match, or for a NULL text. */
char *pattern_group(const char *pattern, GRegexCompileFlags flags, const char *text);
/* The text with each match replaced; \1 stands for the first group. */
char *pattern_replace(const char *pattern, GRegexCompileFlags flags, const char *text,
                      const char *replacement);
