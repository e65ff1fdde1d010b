/* A server over Streamable HTTP: a POST for each message, answered with JSON or with events. */
#include "base/http.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "mcp/login.h"
#include "mcp/transport.h"

#include <string.h>

#define ASIDE_TIMEOUT_MS (2 * SECOND_MS)
#define LISTEN_TIMEOUT_MS DAY_MS
#define RESUME_PAUSE_MS 500

typedef struct {
    McpTransport base;
    const McpConfig *config;
    char *session, *version; /* From the handshake, and constant while there is a listener. */
    GThread *listener;
    GCancellable *closing;
} Remote;

/* One answer as it arrives. */
typedef struct {
    Remote *remote;
    int64_t wanted_id;
    GString *unread, *data;
    size_t searched; /* Bytes of unread that hold no line end. */
    char *event_id;
    cJSON *response;
} Reading;

static void reading_clear(Reading *reading)
{
    g_string_free(reading->unread, true);
    g_string_free(reading->data, true);
    g_free(reading->event_id);
    cJSON_Delete(reading->response);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

/* A NULL value adds nothing. One that a header cannot hold goes in the protocol's Base64 form. */
static void add_header(GStrvBuilder *lines, const char *name, const char *value)
{
    if (!value)
        return;
    bool is_plain = g_regex_match_simple("^(?!=\\?base64\\?)[!-~]([ -~]*[!-~])?\\z", value, 0, 0);
    g_autofree char *encoded = g_base64_encode((const guchar *)value, strlen(value));
    g_autofree char *line = is_plain ? g_strconcat(name, ": ", value, NULL)
                                     : g_strconcat(name, ": =?base64?", encoded, "?=", NULL);
    g_strv_builder_add(lines, line);
}

static void mirror_arguments(GStrvBuilder *lines, const cJSON *arguments, const cJSON *schema)
{
    JSON_EACH (property, json_get(schema, "properties")) {
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(arguments, property->string);
        const char *suffix = json_text(property, "x-mcp-header");
        if (cJSON_IsObject(value))
            mirror_arguments(lines, value, property);
        else if (value && !cJSON_IsNull(value) && suffix &&
                 g_regex_match_simple("^[A-Za-z0-9!#$%&'*+.^_`|~-]+\\z", suffix, 0, 0)) {
            g_autofree char *name = g_strconcat("Mcp-Param-", suffix, NULL);
            g_autofree char *printed = json_print(value);
            add_header(lines, name, cJSON_IsString(value) ? value->valuestring : printed);
        }
    }
}

/* A message without a handshake repeats parts of itself, for the gateways on its way. */
static void mirror_message(GStrvBuilder *lines, const cJSON *message, const cJSON *schema)
{
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(json_get(message, "params._meta"),
                                                            MCP_META "protocolVersion");
    if (!version)
        return;
    add_header(lines, "MCP-Protocol-Version", version->valuestring);
    add_header(lines, "Mcp-Method", json_text(message, "method"));
    add_header(lines, "Mcp-Name", json_text(message, "params.name"));
    mirror_arguments(lines, json_get(message, "params.arguments"), schema);
}

static GStrv headers_for(const Remote *remote, const McpRequest *request, const char *event_id)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_strv_builder_add(lines, "Accept: application/json, text/event-stream");
    g_strv_builder_addv(lines, (const char **)remote->config->headers);
    add_header(lines, "Mcp-Session-Id", remote->session);
    add_header(lines, "MCP-Protocol-Version", remote->version);
    add_header(lines, "Last-Event-ID", event_id);
    if (request)
        mirror_message(lines, request->message, request->schema);
    return g_strv_builder_end(lines);
}

/* Some servers move /mcp to /mcp/, or back. Our keys follow no other redirect. */
static char *moved_url(const char *url, const HttpResponse *response)
{
    const char *location = http_header(response, "location");
    if (response->status / 100 != 3 || !location)
        return NULL;
    g_autofree char *target = g_uri_resolve_relative(url, location, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *with_slash = g_strconcat(url, "/", NULL);
    g_autofree char *target_with_slash = g_strconcat(target, "/", NULL);
    return text_is(target, with_slash) || text_is(url, target_with_slash) ? g_steal_pointer(&target)
                                                                          : NULL;
}

/* Adds the address and the login. After a 401 or a redirect it is safe to send again. */
static HttpResponse *send_as_user(const McpConfig *config, HttpRequest request, GError **error)
{
    g_autofree char *token = mcp_login_token(config, NULL, NULL);
    g_autofree char *moved = NULL;
    request.url = config->url;
    request.bearer = token;
    g_autoptr(HttpResponse) response = http_send(&request, error);
    if (response && (moved = moved_url(config->url, response))) {
        request.url = moved;
        http_response_free(response);
        response = http_send(&request, error);
    }
    if (!response || response->status != 401 || !token)
        return g_steal_pointer(&response);
    g_autofree char *renewed = mcp_login_token(config, token, error);
    request.bearer = renewed;
    return renewed ? http_send(&request, error) : NULL;
}

typedef struct {
    const Remote *remote;
    const cJSON *message; /* NULL ends the session. */
} Aside;

static void *send_aside(void *data)
{
    const Aside *aside = data;
    g_auto(GStrv) headers = headers_for(aside->remote, NULL, NULL);
    g_autoptr(HttpResponse) ignored =
        send_as_user(aside->remote->config,
                     (HttpRequest){.headers = (const char *const *)headers,
                                   .json = aside->message,
                                   .method = aside->message ? NULL : "DELETE",
                                   .timeout_ms = ASIDE_TIMEOUT_MS},
                     NULL);
    return NULL;
}

static void take_message(Reading *reading, const char *text)
{
    g_autoptr(cJSON) message = json_parse(text, -1, NULL);
    g_autoptr(cJSON) answer = mcp_transport_react(&reading->remote->base, message);
    /* This thread is in the middle of a request, and can make no other. */
    if (answer)
        g_thread_join(g_thread_new("mcp-answer", send_aside, &(Aside){reading->remote, answer}));
    else if (!reading->response && reading->wanted_id &&
             json_int(message, "id") == reading->wanted_id)
        reading->response = g_steal_pointer(&message);
}

static void take_line(Reading *reading, char *line)
{
    if (!*g_strchomp(line)) {
        take_message(reading, reading->data->str);
        g_string_truncate(reading->data, 0);
    } else if (g_str_has_prefix(line, "data:"))
        g_string_append_printf(reading->data, "%s\n", line + strlen("data:"));
    else if (g_str_has_prefix(line, "id:"))
        text_replace(&reading->event_id, g_strchug(line + strlen("id:")));
}

/* Plain JSON stays unread until its end. */
static bool take_bytes(const char *bytes, size_t length, void *data)
{
    Reading *reading = data;
    GString *unread = g_string_append_len(reading->unread, bytes, (gssize)length);
    if (unread->str[strspn(unread->str, " \t\r\n")] == '{')
        return true;
    size_t start = 0;
    for (char *end;
         (end = memchr(unread->str + reading->searched, '\n', unread->len - reading->searched));) {
        *end = '\0';
        take_line(reading, unread->str + start);
        reading->searched = start = (size_t)(end + 1 - unread->str);
    }
    reading->searched = g_string_erase(unread, 0, (gssize)start)->len;
    return !reading->response;
}

/* Without a message, it opens a stream, or goes on with one that was cut. */
static HttpResponse *ask(Reading *reading, const McpRequest *request, GError **error)
{
    g_auto(GStrv) headers =
        headers_for(reading->remote, request->message ? request : NULL, reading->event_id);
    g_string_truncate(reading->unread, 0);
    g_string_truncate(reading->data, 0);
    reading->searched = 0;
    HttpResponse *response =
        send_as_user(reading->remote->config,
                     (HttpRequest){.headers = (const char *const *)headers,
                                   .json = request->message,
                                   .timeout_ms = MAX(clock_left_ms(request->deadline), 1),
                                   .max_bytes = MCP_MAX_MESSAGE_BYTES,
                                   .never_repeat = true,
                                   .cancel = request->cancel,
                                   .on_data = take_bytes,
                                   .data = reading},
                     error);
    if (response)
        take_message(reading, reading->unread->len ? reading->unread->str : reading->data->str);
    return response;
}

/* Some servers, such as Playwright's, end a session whose pings go unanswered. */
static void *listen_for_pings(void *data)
{
    Remote *remote = data;
    g_auto(Reading) reading = {remote, 0, g_string_new(NULL), g_string_new(NULL)};
    McpRequest request = {.deadline = clock_deadline(LISTEN_TIMEOUT_MS), .cancel = remote->closing};
    g_autoptr(HttpResponse) ignored = ask(&reading, &request, NULL);
    return NULL;
}

static void explain_refusal(const Remote *remote, const HttpResponse *response, GError **error)
{
    g_autoptr(cJSON) body = http_json(response);
    const char *reason = json_text(body, "error.message");
    g_autofree char *hidden = secret_hide(reason ? reason : response->body->str);
    g_autofree char *said = text_one_line(*hidden == '<' ? "" : hidden, 200);
    bool has_lost_session =
        response->status == 404 || (response->status == 400 && strcasestr(said, "session"));
    if (response->status == 401)
        mcp_login_demand(remote->config, error);
    else if (http_is_ok(response))
        fail(error, "its answer is not that of an MCP server; check the \"url\"");
    else
        fail_as(error, remote->session && has_lost_session ? ERROR_BUSY : ERROR_FAILED,
                "it answered HTTP %ld%s%s", response->status, *said ? ": " : "", said);
}

static cJSON *exchange(McpTransport *self, const McpRequest *request, GError **error)
{
    Remote *remote = (Remote *)self;
    g_auto(Reading) reading = {remote, request->id, g_string_new(NULL), g_string_new(NULL)};
    g_autoptr(HttpResponse) response = ask(&reading, request, error);
    if (!response)
        return NULL;
    if (text_is(json_text(request->message, "method"), "initialize") && !remote->listener) {
        text_replace(&remote->session, http_header(response, "mcp-session-id"));
        text_replace(&remote->version, json_text(reading.response, "result.protocolVersion"));
    }
    if (!http_is_ok(response) || (request->id && !reading.response && !reading.event_id)) {
        explain_refusal(remote, response, error);
        return NULL;
    }
    if (!request->id && remote->session && !remote->listener)
        remote->listener = g_thread_new("mcp-listen", listen_for_pings, remote);
    while (request->id && !reading.response) {
        g_usleep(RESUME_PAUSE_MS * 1000);
        g_autoptr(HttpResponse) rest =
            ask(&reading, &(McpRequest){.deadline = request->deadline, .cancel = request->cancel},
                error);
        if (!rest)
            return NULL;
        if (!reading.response && (!http_is_ok(rest) || !clock_left_ms(request->deadline))) {
            fail(error, "it broke off its answer");
            return NULL;
        }
    }
    return request->id ? g_steal_pointer(&reading.response) : cJSON_CreateObject();
}

static bool has_ended(G_GNUC_UNUSED McpTransport *self)
{
    return false;
}

static void stop(McpTransport *self)
{
    Remote *remote = (Remote *)self;
    g_cancellable_cancel(remote->closing);
    if (remote->listener)
        g_thread_join(remote->listener);
    if (remote->session)
        send_aside(&(Aside){remote, NULL});
    g_object_unref(remote->closing);
    g_free(remote->session);
    g_free(remote->version);
    g_free(remote);
}

McpTransport *mcp_http_open(const McpConfig *config)
{
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){{exchange, has_ended, stop}, config, .closing = g_cancellable_new()};
    return &remote->base;
}
