/* Why an OpenAI-compatible server gave no usable answer. */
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
