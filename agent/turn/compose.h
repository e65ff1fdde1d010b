/* Builds the prompt that a turn answers, for its audience and within the model's window. */
#pragma once

#include "calls/pipeline.h"
#include "turn/prompt.h"

/* The most that the messages of one turn may take, so that they are shown whole. */
size_t compose_request_tokens(Db *db, const Settings *settings);
/* The most that the tool listing may take. */
size_t compose_tool_tokens(Db *db, const Settings *settings);
/* The room for a tool's result when no prompt has been built yet. */
size_t compose_result_tokens(Db *db, const Settings *settings);

/* What this chat's turns remember: the owner's facts, or nothing for a guest. The planner gets
 * no fact that came from untrusted text. is_whole is set when these are all of the owner's facts.
 */
char *compose_memory(const ToolContext *context, const char *request, bool is_for_planner,
                     size_t max_tokens, bool *is_whole, GError **error);
/* Adds the soul and that memory, as this audience may see them. */
bool compose_background(Prompt *prompt, const ToolContext *context, const char *request,
                        bool is_for_planner, size_t budget_tokens, GError **error);
void compose_time(Prompt *prompt, const ToolContext *context);

typedef struct {
    const char *note;      /* A last word from the program, or NULL. */
    size_t history_tokens; /* Set to the history's budget; 0 for a job, which has none. */
} Composing;

/* Also gives the pipeline what depends on the prompt: the taint, the URLs and the room for results.
 */
Prompt *compose_answer(Pipeline *pipeline, Composing *composing, GError **error);
