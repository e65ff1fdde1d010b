/* Asks the model in use on behalf of a turn: within the day's budget, and on the record. */
#pragma once

#include "engines/engine.h"
#include "tools/tool.h"
#include "turn/prompt.h"

typedef struct {
    const char *purpose; /* "answer", "nudge", "plan" or "fold". */
    const Prompt *prompt;
    const cJSON *tools;
    int max_steps;
    int64_t *invocation_id; /* Optional: set before the first call. */
    CallAnswer (*call)(const char *name, const char *arguments, void *data);
    void (*on_text)(const char *piece, void *data); /* Optional. */
    void *data;
    void (*on_step)(const EngineStep *step, void *data); /* Optional. */
    /* Optional. After a change of model or window, this is set in place of asking again, for a
     * caller that must fit a new prompt and show the calls that were made. */
    bool *needs_new_prompt;
} ModelRequest;

/* The tokens that tools, prompts and tool results may take together. */
size_t model_input_tokens(Db *db, const Settings *settings);

EngineResult model_ask(const ToolContext *context, const ModelRequest *request);
