/* A running MCP server, over stdio: revision 2026-07-28, or an earlier one with its handshake.
 * Errors may quote the server. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"

typedef struct McpClient McpClient;

/* skips_probe goes straight to the handshake, for a server known to need one. */
McpClient *mcp_client_start(const McpConfig *config, bool skips_probe, GError **error);
/* Closes its input, and then ends it by force. */
void mcp_client_stop(McpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(McpClient, mcp_client_stop)

bool mcp_client_has_handshake(const McpClient *client);
/* False once it has ended, hung or broken a limit. */
bool mcp_client_is_usable(const McpClient *client);

/* An array of {name, description, inputSchema}, from every page. */
cJSON *mcp_client_list_tools(McpClient *client, GError **error);
/* The call's result, which may have isError. */
cJSON *mcp_client_call(McpClient *client, const char *tool, const cJSON *arguments, GError **error);
