/* A session with an MCP server: revision 2026-07-28, or an earlier one with its handshake.
 * Errors may quote the server. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"

#include <gio/gio.h>

typedef struct McpClient McpClient;

/* Borrows the config, and starts nothing yet. skips_probe goes straight to the handshake, for a
 * server known to need one. cancel, which may be NULL, stops the request under way. */
McpClient *mcp_client_new(const McpConfig *config, bool skips_probe, GCancellable *cancel);
/* Ends the session, and a program by force if need be. */
void mcp_client_free(McpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(McpClient, mcp_client_free)

/* These two start the server when it is not running, or has hung or broken a limit. */
bool mcp_client_list(McpClient *client, GError **error);
/* The call's result, which may have isError. */
cJSON *mcp_client_call(McpClient *client, const char *tool, const cJSON *arguments, GError **error);

/* What has been learnt since this was last asked: {handshake, tools: [{name, description,
 * inputSchema}]}, {problem} when the server could not be started, or NULL. */
cJSON *mcp_client_take_news(McpClient *client);
