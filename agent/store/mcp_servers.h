/* What each MCP server last said about itself, and which chats have been using one. */
#pragma once

#include "store/db.h"

typedef struct {
    char *name;
    char *hash;    /* Of its entry in .mcp.json. */
    char *problem; /* NULL while it is healthy. */
    int64_t checked_at, tool_count;
    bool has_handshake;
} McpServer;

void mcp_server_free(McpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(McpServer, mcp_server_free)

/* Each gives NULL when nothing is known of the entry as it is now. The tools are JSON. */
McpServer *mcp_server_get(Db *db, const char *name, const char *hash);
char *mcp_server_stored_tools(Db *db, const char *name, const char *hash);
/* Without tools, those of the same entry stay: a server that is down for a while keeps its place
 * in the prompt, and the next call tries it again. */
void mcp_server_save(Db *db, const McpServer *server, const char *tools);

void mcp_use_record(Db *db, int64_t chat_id, int64_t now);
/* When the newest open question about a call was asked in a chat that has used a server since a
 * time; or 0. */
int64_t mcp_last_question(Db *db, int64_t since);
