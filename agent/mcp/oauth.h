/* A first login to a server: OAuth's authorization code flow with PKCE, as MCP prescribes it. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"

typedef struct McpOauth McpOauth;

/* Finds the server's login service, and registers us there unless the config names a client. */
McpOauth *mcp_oauth_begin(const McpConfig *config, const char *redirect_uri, GError **error);
void mcp_oauth_free(McpOauth *oauth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(McpOauth, mcp_oauth_free)

/* The page on which the owner agrees. */
char *mcp_oauth_page(const McpOauth *oauth);
/* Takes the address that the browser was then sent to, and stores the login. Fails with
 * ERROR_USAGE, and can be called again, for an address that is no answer to this attempt. */
bool mcp_oauth_finish(McpOauth *oauth, const char *returned_to, GError **error);
