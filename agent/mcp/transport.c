#include "mcp/transport.h"

#include "base/stream.h"
#include "base/text.h"

/* We declare no capabilities, so ping is the only request that has an answer. */
cJSON *mcp_transport_react(McpTransport *transport, const cJSON *message)
{
    const char *method = json_text(message, "method");
    if (text_is(method, "notifications/tools/list_changed"))
        g_atomic_int_set(&transport->tools_changed, true);
    if (!method || !json_get(message, "id"))
        return NULL;
    cJSON *answer = cJSON_CreateObject();
    json_add_text(answer, "jsonrpc", "2.0");
    cJSON_AddItemToObject(answer, "id", cJSON_Duplicate(json_get(message, "id"), true));
    if (text_is(method, "ping"))
        cJSON_AddObjectToObject(answer, "result");
    else
        cJSON_AddRawToObject(answer, "error", "{\"code\":-32601,\"message\":\"Method not found\"}");
    return answer;
}

bool mcp_write_line(int fd, const cJSON *message, int64_t deadline, GError **error)
{
    g_autofree char *json = json_print(message);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    return stream_write(fd, line, strlen(line), deadline, error);
}
