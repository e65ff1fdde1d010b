#include "web/server.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <netinet/in.h>
#include <sodium.h>
#include <string.h>

#define MAX_CONNECTIONS 128u
#define SILENCE_S 10u
#define UPLOAD_TIMEOUT_MS (10 * SECOND_MS)

struct WebServer {
    WebOptions options;
    struct MHD_Daemon *daemon;
};

typedef struct {
    WebRequest request;
    int64_t deadline;
} Upload;

const char *web_header(const WebRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *web_query(const WebRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool web_secret_is(const char *given, const char *secret)
{
    if (!given)
        return false;
    g_autofree char *given_hash = text_hash(given, strlen(given));
    g_autofree char *secret_hash = text_hash(secret, strlen(secret));
    return sodium_memcmp(given_hash, secret_hash, strlen(secret_hash)) == 0;
}

void web_respond_with(WebRequest *request, unsigned status, const char *type,
                      struct MHD_Response *response)
{
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    for (size_t i = 0; request->headers && request->headers[i][0]; i++)
        MHD_add_response_header(response, request->headers[i][0], request->headers[i][1]);
    MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
}

struct MHD_Response *web_text_response(const char *text)
{
    return MHD_create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_MUST_COPY);
}

void web_respond(WebRequest *request, unsigned status, const char *plain_text)
{
    web_respond_with(request, status, "text/plain; charset=utf-8", web_text_response(plain_text));
}

/* Called with the headers, then with each piece of the body, then once more. */
static enum MHD_Result take_piece(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  const char *piece, size_t *length, void **state)
{
    const WebOptions *options = data;
    Upload *upload = *state;
    if (!upload) {
        *state = upload = g_new(Upload, 1);
        *upload = (Upload){
            {method, path, g_string_new(NULL), connection, options->port, options->headers},
            clock_deadline(UPLOAD_TIMEOUT_MS)};
        const char *declared = web_header(&upload->request, "Content-Length");
        if (declared && g_ascii_strtoull(declared, NULL, 10) > options->max_body_bytes)
            web_respond(&upload->request, 413, "The request is too large.\n");
        return MHD_YES;
    }
    GString *body = upload->request.body;
    if (!*length) {
        options->handle(&upload->request, options->data);
        return MHD_YES;
    }
    /* No answer can be given in the middle of a body, so the connection is closed. */
    if (body->len + *length > options->max_body_bytes || !clock_left_ms(upload->deadline))
        return MHD_NO;
    g_string_append_len(body, piece, (gssize)*length);
    *length = 0;
    return MHD_YES;
}

static void end_request(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *connection,
                        void **state, G_GNUC_UNUSED enum MHD_RequestTerminationCode reason)
{
    g_autofree Upload *upload = g_steal_pointer(state);
    if (upload)
        g_string_free(upload->request.body, true);
}

WebServer *web_server_start(const WebOptions *options, GError **error)
{
    const struct sockaddr_in address = {
        AF_INET, htons((uint16_t)options->port), {htonl(INADDR_LOOPBACK)}};
    g_autofree WebServer *server = g_memdup2(&(WebServer){*options}, sizeof(WebServer));
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
        (uint16_t)options->port, NULL, NULL, take_piece, &server->options, MHD_OPTION_SOCK_ADDR,
        &address, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        SILENCE_S, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_END);
    if (server->daemon) {
        server->options.port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
        return g_steal_pointer(&server);
    }
    if (errno == EADDRINUSE)
        fail_as(error, ERROR_BUSY, "port %d is in use; stop what listens there, or set %s",
                options->port, options->port_setting);
    else
        fail_errno(error, "cannot listen on port %d (%s)", options->port, options->port_setting);
    return NULL;
}

int web_server_port(const WebServer *server)
{
    return server->options.port;
}

void web_server_stop(WebServer *server)
{
    MHD_stop_daemon(server->daemon);
    g_free(server);
}
