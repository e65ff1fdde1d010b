/* The MCP server through which the claude CLI reaches the tools. It runs in the turn's process,
 * behind two pipes that `cronclaw mcp-relay` opens through /proc: there is no socket or file for
 * anything else to find. */
#pragma once

#include "engines/engine.h"

/* The value of --mcp-config, for our descriptors of the two pipes. */
char *claude_mcp_config(int requests_fd, int answers_fd);

bool claude_mcp_is_call(const cJSON *message);
/* The line that answers a tools/call. */
char *claude_mcp_answer_call(const cJSON *message, const CallAnswer *answer);
/* The line that answers any other message, or NULL when it needs none. */
char *claude_mcp_answer(const cJSON *message, const cJSON *tools);
