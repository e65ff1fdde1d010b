/* The MCP servers of the home's .mcp.json. */
#pragma once

#include "base/settings.h"

#define MCP_CONFIG_FILE ".mcp.json"

typedef struct {
    char *name;
    char *problem; /* Why it cannot be used; the rest is then unset. */
    GStrv argv, env;
    char *folder;
    char *hash; /* Of its entry, with the variables filled in. */
} McpConfig;

/* An array of McpConfig: empty without the file, NULL when the file as a whole is wrong. */
GPtrArray *mcp_config_load(const Settings *settings, GError **error);
