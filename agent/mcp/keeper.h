/* A keeper is a process that holds one server's session for one run, so that the server's state,
 * such as a browser's page, outlasts the turns, each of which is a process of its own.
 *
 * The first turn that needs the server starts its keeper. Turns then send it a line of JSON on a
 * connection of its own, and get one back. It ends with the run, or when its entry changes. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"

#define MCP_KEEPER_COMMAND "mcp-keeper"
#define MCP_KEEPER_LISTENER_FD 3
#define MCP_KEEPER_RUN_FD 4 /* Readable once the run has ended. */

/* For a turn. Calls the tool or, without one, lists them all. Returns {result} or {error}, with
 * `news` as from mcp_client_take_news(). */
cJSON *mcp_keeper_ask(const McpConfig *config, bool skips_probe, const char *tool,
                      const cJSON *arguments, GError **error);

/* For a run, as it ends: stops its servers and waits for them. */
void mcp_keepers_stop(const Settings *settings);

/* The keeper itself. */
bool mcp_keeper_serve(const Settings *settings, const char *name, GError **error);
