/* Why an OpenAI-compatible server gave no usable answer, and what can be learnt from that. */
#pragma once

#include "base/http.h"
#include "engines/engine.h"

typedef struct {
    long status; /* 0 when it is not known. */
    const char *message;
    const char *code;  /* May be NULL. */
    int64_t wait_ms;   /* -1 when the server names none. */
    int64_t window;    /* The most tokens that it says a request may have, or 0. */
    int64_t max_reply; /* The same for the reply alone. */
} OpenaiProblem;

/* body is the response's JSON, or the chunk that reported an error; it may be NULL. The problem
 * borrows from both. */
OpenaiProblem openai_problem_read(const HttpResponse *response, const cJSON *body);
/* The request was longer than the server's window. */
bool openai_problem_is_overflow(const OpenaiProblem *problem);
/* In words for the owner, with the setting that may mend it. */
EngineResult openai_problem_describe(const OpenaiProblem *problem);

/* What a server turns out to need, found from its complaints and never from its name. */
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
