/* How JSON-RPC messages reach a server: on a program's stdio, or over Streamable HTTP. */
#pragma once

#include "base/json.h"
#include "mcp/config.h"

#include <gio/gio.h>

#define MCP_MAX_MESSAGE_BYTES (8 << 20)
#define MCP_META "io.modelcontextprotocol/"

typedef struct {
    cJSON *message;
    const cJSON *schema; /* Of the tool, in a call. */
    int64_t id;          /* 0 for a notification. */
    int64_t deadline;
    GCancellable *cancel;
} McpRequest;

/* Each transport embeds one as its first member. */
typedef struct McpTransport McpTransport;
struct McpTransport {
    /* Returns the whole response, which may hold an error; for a notification, an empty one.
     * ERROR_CLOSED: the program has ended. ERROR_BUSY: the server has forgotten our session, and
     * did nothing. ERROR_UNLINKED: it wants a login. */
    cJSON *(*exchange)(McpTransport *self, const McpRequest *request, GError **error);
    bool (*has_ended)(McpTransport *self);
    void (*close)(McpTransport *self);
    int tools_changed; /* Atomic. Set when the server says so. */
};

/* Each borrows the config. */
McpTransport *mcp_stdio_open(const McpConfig *config, GError **error);
McpTransport *mcp_http_open(const McpConfig *config);

/* For a message that the server sent unasked: the answer that it needs, or NULL. */
cJSON *mcp_transport_react(McpTransport *transport, const cJSON *message);
bool mcp_write_line(int fd, const cJSON *message, int64_t deadline, GError **error);
