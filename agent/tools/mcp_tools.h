/* The tools of the MCP servers in .mcp.json, for the owner's turns. */
#pragma once

#include "tools/tool.h"

typedef struct McpTools McpTools;

/* Never NULL: a broken server is left out. Call outside a transaction. Only a turn
 * may start servers; without that, one whose tools are not known yet is left out too. */
McpTools *mcp_tools_open(const Settings *settings, Db *db, bool may_start);
/* Tells an owner's chat, once, of each server that is broken. */
void mcp_tools_tell_problems(const Settings *settings, Db *db, const Chat *chat);
/* Of const Tool *, named server__tool, server by server. The array and the tools are borrowed. */
GPtrArray *mcp_tools_list(McpTools *tools);
void mcp_tools_close(McpTools *tools);

/* The name of the server that one of them belongs to. */
const char *mcp_tool_server(const Tool *tool);
