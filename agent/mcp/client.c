#include "mcp/client.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "mcp/transport.h"

#define STATELESS_VERSION "2026-07-28"
#define HANDSHAKE_VERSION "2025-11-25"
#define CLIENT_INFO "{\"name\":\"cronclaw\",\"version\":\"" VERSION "\"}"

#define PROBE_TIMEOUT_MS (3 * SECOND_MS)
#define START_TIMEOUT_MS (30 * SECOND_MS)
#define CALL_TIMEOUT_MS (60 * SECOND_MS)
#define NOTIFY_TIMEOUT_MS (5 * SECOND_MS)
#define MAX_TOOLS 1000

struct McpClient {
    const McpConfig *config;
    McpTransport *transport; /* NULL while it is not running. */
    GCancellable *cancel;
    cJSON *tools, *news;
    int64_t last_id;
    bool has_handshake, is_broken;
};

/* Takes params. */
static cJSON *message_new(const McpClient *client, const char *method, cJSON *params)
{
    if (!client->has_handshake) {
        cJSON *meta = cJSON_AddObjectToObject(params, "_meta");
        json_add_text(meta, MCP_META "protocolVersion", STATELESS_VERSION);
        cJSON_AddObjectToObject(meta, MCP_META "clientCapabilities");
        cJSON_AddRawToObject(meta, MCP_META "clientInfo", CLIENT_INFO);
    }
    cJSON *message = cJSON_CreateObject();
    json_add_text(message, "jsonrpc", "2.0");
    json_add_text(message, "method", method);
    cJSON_AddItemToObject(message, "params", params);
    return message;
}

/* Takes params. */
static void notify(McpClient *client, const char *method, cJSON *params)
{
    g_autoptr(cJSON) message = message_new(client, method, params);
    McpRequest request = {message, .deadline = clock_deadline(NOTIFY_TIMEOUT_MS)};
    cJSON_Delete(client->transport->exchange(client->transport, &request, NULL));
}

/* The result alone. Takes params. */
static cJSON *request(McpClient *client, const char *method, cJSON *params, int64_t deadline,
                      GError **error)
{
    g_autoptr(cJSON) message = message_new(client, method, params);
    json_add_int(message, "id", ++client->last_id);
    const cJSON *tool = json_find(client->tools, "name", json_text(params, "name"));
    McpRequest outgoing = {message, json_get(tool, "inputSchema"), client->last_id, deadline,
                           client->cancel};
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) response = client->transport->exchange(client->transport, &outgoing, &problem);
    /* A stopped call or one refusal over HTTP is no reason to throw the server's state away. */
    client->is_broken =
        problem && !error_is(problem, ERROR_CANCELLED) && !error_is(problem, ERROR_FAILED);
    if (!response) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    const char *type = json_text(response, "result.resultType");
    const char *cause = json_text(response, "error.message");
    g_autofree char *hidden = secret_hide(cause ? cause : "no result");
    g_autofree char *said = text_one_line(hidden, 1000);
    if (!cJSON_IsObject(json_get(response, "result")))
        fail(error, "%s failed: %s", method, said);
    else if (type && !text_is(type, "complete"))
        fail(error, "it wants further input, which cronclaw cannot give");
    else
        return cJSON_DetachItemFromObjectCaseSensitive(response, "result");
    return NULL;
}

static bool shake_hands(McpClient *client, int64_t deadline, GError **error)
{
    static const char *const known[] = {HANDSHAKE_VERSION, "2025-06-18", "2025-03-26", "2024-11-05",
                                        NULL};
    client->has_handshake = true;
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, "protocolVersion", HANDSHAKE_VERSION);
    cJSON_AddObjectToObject(params, "capabilities");
    cJSON_AddRawToObject(params, "clientInfo", CLIENT_INFO);
    g_autoptr(cJSON) result = request(client, "initialize", params, deadline, error);
    if (!result)
        return false;
    const char *version = json_text(result, "protocolVersion");
    if (!version || !g_strv_contains(known, version))
        return fail(error, "it speaks an unknown version of the protocol");
    notify(client, "notifications/initialized", cJSON_CreateObject());
    return true;
}

/* Whether the server speaks the revision without a handshake. */
static bool probe(McpClient *client, int64_t deadline)
{
    client->has_handshake = false;
    g_autoptr(cJSON) result =
        request(client, "server/discover", cJSON_CreateObject(), deadline, NULL);
    return json_find(json_get(result, "supportedVersions"), NULL, STATELESS_VERSION) != NULL;
}

static void stop(McpClient *client)
{
    if (client->transport)
        client->transport->close(client->transport);
    client->transport = NULL;
}

static bool launch(McpClient *client, GError **error)
{
    stop(client);
    const McpConfig *config = client->config;
    client->transport = config->url ? mcp_http_open(config) : mcp_stdio_open(config, error);
    return client->transport != NULL;
}

static bool start(McpClient *client, GError **error)
{
    int64_t deadline = clock_deadline(START_TIMEOUT_MS);
    if (!launch(client, error))
        return false;
    if (!client->has_handshake) {
        if (probe(client, clock_deadline(PROBE_TIMEOUT_MS)))
            return true;
        /* Some older servers die of a method that they do not know. */
        if (client->transport->has_ended(client->transport) && !launch(client, error))
            return false;
    }
    g_autoptr(GError) problem = NULL;
    /* A newer server that was slow to start misses the first probe, and refuses the handshake. */
    if (shake_hands(client, deadline, &problem) || (!client->is_broken && probe(client, deadline)))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

static cJSON *fetch_tools(McpClient *client, GError **error)
{
    int64_t deadline = clock_deadline(START_TIMEOUT_MS);
    g_autoptr(cJSON) tools = cJSON_CreateArray();
    g_autofree char *cursor = NULL;
    g_atomic_int_set(&client->transport->tools_changed, false);
    do {
        cJSON *params = cJSON_CreateObject();
        json_add_text(params, "cursor", cursor);
        g_autoptr(cJSON) page = request(client, "tools/list", params, deadline, error);
        if (!page)
            return NULL;
        JSON_EACH (tool, json_get(page, "tools"))
            if (text_is_set(json_text(tool, "name")))
                cJSON_AddItemToArray(tools, cJSON_Duplicate(tool, true));
        if (cJSON_GetArraySize(tools) > MAX_TOOLS) {
            fail_as(error, ERROR_TOO_BIG, "it has more than %d tools", MAX_TOOLS);
            return NULL;
        }
        text_replace(&cursor, json_text(page, "nextCursor"));
    } while (text_is_set(cursor));
    return g_steal_pointer(&tools);
}

static bool is_running(const McpClient *client)
{
    return client->transport && !client->is_broken &&
           !client->transport->has_ended(client->transport);
}

static cJSON *fresh_news(McpClient *client)
{
    cJSON_Delete(client->news);
    return client->news = cJSON_CreateObject();
}

bool mcp_client_list(McpClient *client, GError **error)
{
    g_autoptr(GError) problem = NULL;
    cJSON *tools =
        is_running(client) || start(client, &problem) ? fetch_tools(client, &problem) : NULL;
    if (!tools) {
        stop(client);
        if (problem && !error_is(problem, ERROR_CANCELLED))
            json_add_text(fresh_news(client), "problem", problem->message);
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    cJSON_Delete(client->tools);
    client->tools = tools;
    cJSON_AddBoolToObject(fresh_news(client), "handshake", client->has_handshake);
    cJSON_AddItemToObject(client->news, "tools", cJSON_Duplicate(tools, true));
    return true;
}

static cJSON *call_once(McpClient *client, const char *tool, const cJSON *arguments, GError **error)
{
    /* An upgrade changes its tools without changing its entry, so each start lists them. */
    if (!is_running(client) && !mcp_client_list(client, error))
        return NULL;
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, "name", tool);
    cJSON_AddItemToObject(params, "arguments", cJSON_Duplicate(arguments, true));
    return request(client, "tools/call", params, clock_deadline(CALL_TIMEOUT_MS), error);
}

cJSON *mcp_client_call(McpClient *client, const char *tool, const cJSON *arguments, GError **error)
{
    g_autoptr(GError) problem = NULL;
    cJSON *result = call_once(client, tool, arguments, &problem);
    if (error_is(problem, ERROR_BUSY)) {
        g_clear_error(&problem);
        result = call_once(client, tool, arguments, &problem);
    }
    bool is_abandoned = error_is(problem, ERROR_TIMEOUT) || error_is(problem, ERROR_CANCELLED);
    if (is_abandoned && client->transport) {
        cJSON *cancelled = cJSON_CreateObject();
        json_add_int(cancelled, "requestId", client->last_id);
        notify(client, "notifications/cancelled", cancelled);
    }
    if (error_is(problem, ERROR_UNLINKED))
        json_add_text(fresh_news(client), "problem", problem->message);
    if (result && g_atomic_int_get(&client->transport->tools_changed))
        mcp_client_list(client, NULL);
    if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    return result;
}

cJSON *mcp_client_take_news(McpClient *client)
{
    return g_steal_pointer(&client->news);
}

McpClient *mcp_client_new(const McpConfig *config, bool skips_probe, GCancellable *cancel)
{
    return g_memdup2(&(McpClient){config, .cancel = cancel, .has_handshake = skips_probe},
                     sizeof(McpClient));
}

void mcp_client_free(McpClient *client)
{
    stop(client);
    cJSON_Delete(client->tools);
    cJSON_Delete(client->news);
    g_free(client);
}
