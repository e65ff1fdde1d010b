/* Tells the model where it is, what it has and what it lacks. */
#pragma once

#include "tools/tool.h"
#include "turn/prompt.h"

/* The steps that a turn of this chat may take. */
int situation_max_steps(bool is_guest);

/* Adds to the system prompt what holds whatever the soul files say. It is the same in each turn. */
void situation_add_rules(Prompt *prompt, const ToolContext *context);

/* Says which owner speaks, and who the others are. */
void situation_add_speaker(GString *system, const ToolContext *context);
/* Lists the top of the workspace. A file's name is outside text, so a clean turn gets only those
 * that are made of the request's own words, and stays clean. */
void situation_add_files(Prompt *prompt, const ToolContext *context, const char *request,
                         bool is_tainted, size_t max_tokens);
