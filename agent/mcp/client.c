#include "mcp/client.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/stream.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define STATELESS_VERSION "2026-07-28"
#define HANDSHAKE_VERSION "2025-11-25"
#define META "io.modelcontextprotocol/"
#define METHOD_NOT_FOUND (-32601)

#define PROBE_TIMEOUT_MS (3 * SECOND_MS)
#define START_TIMEOUT_MS (30 * SECOND_MS)
#define CALL_TIMEOUT_MS (60 * SECOND_MS)
#define STOP_TIMEOUT_MS 500
#define MAX_MESSAGE_BYTES (8 << 20)
#define MAX_TOOLS 128
#define LOG_TAIL_BYTES 400

struct McpClient {
    Process *process;
    Stream *stream;
    GString *log_tail; /* The end of its stderr, which says why it died. */
    int64_t last_id;
    bool has_handshake, is_broken;
};

static bool send_message(McpClient *client, cJSON *message, int64_t deadline, GError **error)
{
    json_add_text(message, "jsonrpc", "2.0");
    g_autofree char *json = json_print(message);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    return stream_write(client->process->input, line, strlen(line), deadline, error);
}

/* Takes params, which may be NULL. */
static void notify(McpClient *client, const char *method, cJSON *params)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();
    json_add_text(message, "method", method);
    cJSON_AddItemToObject(message, "params", params);
    send_message(client, message, clock_deadline(STOP_TIMEOUT_MS), NULL);
}

/* We declare no capabilities, so ping is the only request that has an answer. */
static void answer_request(McpClient *client, const cJSON *request, int64_t deadline)
{
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    cJSON_AddItemToObject(answer, "id", cJSON_Duplicate(json_get(request, "id"), true));
    if (text_is(json_text(request, "method"), "ping")) {
        cJSON_AddObjectToObject(answer, "result");
    } else {
        cJSON *refusal = cJSON_AddObjectToObject(answer, "error");
        json_add_int(refusal, "code", METHOD_NOT_FOUND);
        json_add_text(refusal, "message", "Method not found");
    }
    send_message(client, answer, deadline, NULL);
}

static void drain_log(McpClient *client)
{
    char bytes[65536];
    ssize_t count = read(client->process->errors, bytes, sizeof bytes);
    GString *tail = client->log_tail;
    if (count > 0)
        g_string_append_len(tail, bytes, count);
    else if (count == 0 || errno != EAGAIN)
        fd_close(&client->process->errors);
    if (tail->len > LOG_TAIL_BYTES)
        g_string_erase(tail, 0, (gssize)(tail->len - LOG_TAIL_BYTES));
}

static cJSON *await_response(McpClient *client, int64_t deadline, GError **error)
{
    while (clock_left_ms(deadline) > 0) {
        drain_log(client);
        g_autoptr(GError) problem = NULL;
        g_autofree char *line = stream_read(client->stream, 0, &problem);
        if (!line && !error_is(problem, ERROR_TIMEOUT)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
        if (!line) {
            struct pollfd pipes[] = {{client->process->output, POLLIN},
                                     {client->process->errors, POLLIN}};
            poll(pipes, G_N_ELEMENTS(pipes), clock_left_ms(deadline));
            continue;
        }
        /* Servers do print banners here; like notifications and late answers, they are passed. */
        g_autoptr(cJSON) message = json_parse(line, -1, NULL);
        if (json_get(message, "method") && json_get(message, "id"))
            answer_request(client, message, deadline);
        else if (json_int(message, "id") == client->last_id)
            return g_steal_pointer(&message);
    }
    fail_as(error, ERROR_TIMEOUT, "it did not answer in time");
    return NULL;
}

static void add_client_info(cJSON *object, const char *key)
{
    cJSON *info = cJSON_AddObjectToObject(object, key);
    json_add_text(info, "name", "cronclaw");
    json_add_text(info, "version", VERSION);
}

static void explain_end(McpClient *client, GError **error)
{
    bool has_ended = process_wait(client->process, clock_deadline(STOP_TIMEOUT_MS));
    drain_log(client);
    g_autofree char *said = text_one_line(client->log_tail->str, LOG_TAIL_BYTES);
    g_autofree char *how = has_ended
                               ? g_strdup_printf("ended with status %d", client->process->status)
                               : g_strdup("closed its output");
    fail_as(error, ERROR_CLOSED, "it %s%s%s", how, *said ? ": " : "", said);
}

/* The whole response, which may hold an error. Takes params. */
static cJSON *exchange(McpClient *client, const char *method, cJSON *params, int64_t deadline,
                       GError **error)
{
    if (!client->has_handshake) {
        cJSON *meta = cJSON_AddObjectToObject(params, "_meta");
        json_add_text(meta, META "protocolVersion", STATELESS_VERSION);
        cJSON_AddObjectToObject(meta, META "clientCapabilities");
        add_client_info(meta, META "clientInfo");
    }
    g_autoptr(cJSON) message = cJSON_CreateObject();
    json_add_int(message, "id", ++client->last_id);
    json_add_text(message, "method", method);
    cJSON_AddItemToObject(message, "params", params);
    g_autoptr(GError) problem = NULL;
    cJSON *response = send_message(client, message, deadline, &problem)
                          ? await_response(client, deadline, &problem)
                          : NULL;
    client->is_broken = !response;
    if (error_is(problem, ERROR_CLOSED))
        explain_end(client, error);
    else if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    return response;
}

/* The result alone. Takes params. */
static cJSON *request(McpClient *client, const char *method, cJSON *params, int64_t deadline,
                      GError **error)
{
    g_autoptr(cJSON) response = exchange(client, method, params, deadline, error);
    if (!response)
        return NULL;
    const char *type = json_text(response, "result.resultType");
    const char *cause = json_text(response, "error.message");
    g_autofree char *said = text_one_line(cause ? cause : "no result", 1000);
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
    add_client_info(params, "clientInfo");
    g_autoptr(cJSON) result = request(client, "initialize", params, deadline, error);
    if (!result)
        return false;
    const char *version = json_text(result, "protocolVersion");
    if (!version || !g_strv_contains(known, version))
        return fail(error, "it speaks an unknown version of the protocol");
    notify(client, "notifications/initialized", NULL);
    return true;
}

/* Whether the server speaks the revision without a handshake. */
static bool probe(McpClient *client, int64_t deadline)
{
    client->has_handshake = false;
    g_autoptr(cJSON) response =
        exchange(client, "server/discover", cJSON_CreateObject(), deadline, NULL);
    JSON_EACH (version, json_get(response, "result.supportedVersions"))
        if (text_is(cJSON_GetStringValue(version), STATELESS_VERSION))
            return true;
    return false;
}

static McpClient *launch(const McpConfig *config, GError **error)
{
    ProcessSpec spec = {.argv = (const char *const *)config->argv,
                        .env = (const char *const *)config->env,
                        .folder = config->folder};
    Process *process = process_start(&spec, error);
    if (!process)
        return NULL;
    McpClient *client = g_new(McpClient, 1);
    *client = (McpClient){process, stream_new(process->output, '\n', MAX_MESSAGE_BYTES),
                          g_string_new(NULL)};
    return client;
}

McpClient *mcp_client_start(const McpConfig *config, bool skips_probe, GError **error)
{
    int64_t deadline = clock_deadline(START_TIMEOUT_MS);
    g_autoptr(McpClient) client = launch(config, error);
    if (client && !skips_probe) {
        if (probe(client, clock_deadline(PROBE_TIMEOUT_MS)))
            return g_steal_pointer(&client);
        /* Some older servers die of a method that they do not know. */
        if (client->process->has_ended) {
            mcp_client_stop(client);
            client = launch(config, error);
        }
    }
    if (!client)
        return NULL;
    g_autoptr(GError) problem = NULL;
    /* A newer server that was slow to start misses the first probe, and refuses the handshake. */
    if (shake_hands(client, deadline, &problem) || (!client->is_broken && probe(client, deadline)))
        return g_steal_pointer(&client);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

void mcp_client_stop(McpClient *client)
{
    fd_close(&client->process->input);
    if (!process_wait(client->process, clock_deadline(STOP_TIMEOUT_MS))) {
        process_signal(client->process, SIGTERM);
        process_wait(client->process, clock_deadline(STOP_TIMEOUT_MS));
    }
    stream_free(client->stream);
    process_free(client->process);
    g_string_free(client->log_tail, true);
    g_free(client);
}

bool mcp_client_has_handshake(const McpClient *client)
{
    return client->has_handshake;
}

bool mcp_client_is_usable(const McpClient *client)
{
    return !client->is_broken && !process_wait(client->process, 0);
}

cJSON *mcp_client_list_tools(McpClient *client, GError **error)
{
    int64_t deadline = clock_deadline(START_TIMEOUT_MS);
    g_autoptr(cJSON) tools = cJSON_CreateArray();
    g_autofree char *cursor = NULL;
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

cJSON *mcp_client_call(McpClient *client, const char *tool, const cJSON *arguments, GError **error)
{
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, "name", tool);
    cJSON_AddItemToObject(params, "arguments", cJSON_Duplicate(arguments, true));
    cJSON *result = request(client, "tools/call", params, clock_deadline(CALL_TIMEOUT_MS), error);
    if (client->is_broken) {
        cJSON *cancelled = cJSON_CreateObject();
        json_add_int(cancelled, "requestId", client->last_id);
        notify(client, "notifications/cancelled", cancelled);
    }
    return result;
}
