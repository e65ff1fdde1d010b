/* The MCP servers of the home's .mcp.json. */
#pragma once

#include "base/settings.h"

#define MCP_CONFIG_FILE ".mcp.json"

typedef struct {
    char *name;
    char *problem; /* Why it cannot be used; the rest may then be unset. */
    char *hash;    /* Of its entry, with the variables filled in. */
    char *folder;  /* The home. */

    GStrv argv, env; /* For a program, */
    char *cwd;       /* which starts here; */

    char *url;     /* or for a server over HTTP. */
    GStrv headers; /* "Name: value". */
    /* For OAuth, where the server does not register clients by itself. Each may be unset. */
    char *client_id, *client_secret, *scopes;
    int callback_port;
} McpConfig;

void mcp_config_free(McpConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(McpConfig, mcp_config_free)

/* An array of McpConfig: empty without the file, NULL when the file as a whole is wrong. */
GPtrArray *mcp_config_load(const Settings *settings, GError **error);
/* The entry of that name, if it has no problem. */
McpConfig *mcp_config_find(const Settings *settings, const char *name, GError **error);
