/* The OAuth tokens of a server, kept in state/mcp-logins/. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"

/* The access token, renewed first if it is about to expire or is the one that the server has just
 * refused (which may be NULL). NULL without a login that works. */
char *mcp_login_token(const McpConfig *config, const char *refused, GError **error);

/* Asks login.token_endpoint for tokens, as the client that login describes, and stores login with
 * them. grant holds the form's names and values in turn, and ends with NULL. */
bool mcp_login_redeem(const McpConfig *config, cJSON *login, const char *const *grant,
                      GError **error);
bool mcp_login_forget(const McpConfig *config, GError **error);

/* Fails with ERROR_UNLINKED, and says what the owner must do. */
bool mcp_login_demand(const McpConfig *config, GError **error);

/* Appends name=value to a query or form, unless the value is NULL. */
void mcp_form_add(GString *form, const char *name, const char *value);
