#include "engines/openai/quirks.h"

#include <glib.h>

static const struct {
    int64_t quirk;
    const char *pattern;
} signs[] = {
    {QUIRK_RESPONSES, "v1/responses|Responses API"},
    {QUIRK_NO_TOOLS, "does not support tools|enable-auto-tool-choice|that support tool use|"
                     "tool calling.? is not supported|requires --jinja"},
    {QUIRK_ALTERNATES, "role 'user' after role 'tool'"},
    {QUIRK_NO_CACHE_MARKS, "cache_control|prompt_cache_breakpoint"},
    {QUIRK_NO_USAGE, "stream_options"},
    {QUIRK_NO_TEMPERATURE, "temperature"},
    {QUIRK_RENAMES_CAP, "use .max_completion_tokens"},
    {QUIRK_NO_CAP, "max_(completion_|output_)?tokens"},
};

bool quirks_learn(int64_t *quirks, const char *complaint)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (!(*quirks & signs[i].quirk) &&
            g_regex_match_simple(signs[i].pattern, complaint, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
            *quirks |= signs[i].quirk;
            return true;
        }
    return false;
}
