/* What a server turns out to need, found from its complaints and never from its name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    QUIRK_RESPONSES = 1 << 0,   /* Takes tools only through the Responses API. */
    QUIRK_RENAMES_CAP = 1 << 1, /* max_completion_tokens, in place of max_tokens. */
    QUIRK_NO_CAP = 1 << 2,      /* Has a lower limit for the reply than ours. */
    QUIRK_NO_USAGE = 1 << 3,
    QUIRK_NO_TEMPERATURE = 1 << 4,
    QUIRK_NO_CACHE_MARKS = 1 << 5,
    QUIRK_ALTERNATES = 1 << 6, /* Refuses a user's message after a tool's. */
    QUIRK_NO_TOOLS = 1 << 7,
};

/* Adds the first new quirk that the complaint shows. false when there is none. */
bool quirks_learn(int64_t *quirks, const char *complaint);
