/* The owner's things as the planner sees them: a number and the owner's words from when they were
 * made, never their own names or content. What one request made shares a number. */
#pragma once

#include "tools/tool.h"

/* As many as max_bytes can describe: each group's files, those whose words fit the turn's request
 * best, and the latest. */
cJSON *things_for_planner(const ToolContext *context, size_t max_bytes);
/* A line for each, such as "#12 file, made for: start a shopping list". */
char *things_describe(const cJSON *things);
/* The keys for which a step's target such as "#12" stands, or NULL. */
cJSON *things_keys(const cJSON *things, const char *target, Effect effect);
