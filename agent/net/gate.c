#include "net/gate.h"

#include "base/settings.h"
#include "net/address.h"
#include "net/gate_request.h"

#include <gio/gio.h>
#include <string.h>
#include <sys/socket.h>

#define MAX_CONNECTIONS 64 /* At once; more wait their turn. */
#define MAX_REFUSALS 10
#define CONNECT_SECONDS 10
#define CHUNK_BYTES 65536

struct Gate {
    const GateRules *rules;
    Fd door;
    GSocketConnection *door_end; /* Our side of the door. */
    GCancellable *closing;
    GThread *acceptor;
    GAsyncQueue *free_places;
    GMutex mutex;
    GHashTable *refusals;
};

char *gate_host(const char *typed)
{
    g_auto(GateTarget) target = {0};
    if (!gate_target_parse(typed, &target))
        return NULL;
    return g_strdup(target.names_port ? target.authority : target.name);
}

static bool send_all(GSocket *to, const char *bytes, size_t length, GCancellable *closing)
{
    for (gssize count; length > 0; bytes += count, length -= (size_t)count)
        if ((count = g_socket_send(to, bytes, length, closing, NULL)) < 0)
            return false;
    return true;
}

static void refuse(Gate *gate, GSocket *client, const char *status, const char *why)
{
    g_mutex_lock(&gate->mutex);
    if (g_hash_table_size(gate->refusals) < MAX_REFUSALS)
        g_hash_table_add(gate->refusals, g_strdup(why));
    g_mutex_unlock(&gate->mutex);
    g_autofree char *answer =
        g_strdup_printf("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                        "Connection: close\r\n\r\n%s\n",
                        status, strlen(why) + 1, why);
    send_all(client, answer, strlen(answer), gate->closing);
}

static GSocket *connect_to(const Gate *gate, const GateTarget *target, GInetAddress *address,
                           GError **error)
{
    const char *kind = address_why_private(address);
    GStrv listed = gate->rules->private_hosts;
    if (kind && !(listed && settings_lists(listed, target->authority))) {
        fail(error, "%s is %s, which only an entry in FETCH_ALLOW_HOSTS opens", target->authority,
             kind);
        return NULL;
    }
    g_autoptr(GSocketAddress) place = g_inet_socket_address_new(address, target->port);
    g_autoptr(GSocket) server = g_socket_new(g_inet_address_get_family(address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (!server)
        return NULL;
    g_socket_set_timeout(server, CONNECT_SECONDS);
    if (!g_socket_connect(server, place, gate->closing, error))
        return NULL;
    g_socket_set_timeout(server, 0);
    return g_steal_pointer(&server);
}

/* A refusal by the rules is a CLAW_ERROR. The name is checked before it is looked up, since a
 * look-up carries data too, and the address that is checked is the one that is dialled. */
static GSocket *dial(const Gate *gate, const GateTarget *target, GError **error)
{
    GStrv hosts = gate->rules->hosts;
    if (hosts && !settings_lists(hosts, target->name) &&
        !settings_lists(hosts, target->authority)) {
        fail(error, "%s is not among the hosts", target->authority);
        return NULL;
    }
    g_autoptr(GResolver) resolver = g_resolver_get_default();
    GList *addresses = g_resolver_lookup_by_name(resolver, target->host, gate->closing, error);
    GSocket *server = NULL;
    for (const GList *address = addresses; address && !server; address = address->next) {
        g_clear_error(error);
        server = connect_to(gate, target, address->data, error);
    }
    g_resolver_free_addresses(addresses);
    return server;
}

typedef struct {
    Gate *gate;
    GSocket *from, *to;
} Flow;

static void *pump(void *data)
{
    const Flow *flow = data;
    GCancellable *closing = flow->gate->closing;
    g_autofree char *bytes = g_malloc(CHUNK_BYTES);
    for (gssize count;
         (count = g_socket_receive(flow->from, bytes, CHUNK_BYTES, closing, NULL)) > 0;)
        if (!send_all(flow->to, bytes, (size_t)count, closing))
            break;
    shutdown(g_socket_get_fd(flow->to), SHUT_WR);
    return NULL;
}

static void serve(Gate *gate, GSocket *client)
{
    static const char opened[] = "HTTP/1.1 200 Connection established\r\n\r\n";
    g_auto(GateRequest) request = {0};
    g_autoptr(GError) error = NULL;
    if (!gate_request_read(client, gate->closing, &request, &error)) {
        if (error)
            refuse(gate, client, "400 Bad Request", error->message);
        return;
    }
    g_autoptr(GSocket) server = dial(gate, &request.target, &error);
    if (!server) {
        bool is_rule = error->domain == CLAW_ERROR;
        if (!is_rule)
            g_prefix_error(&error, "%s cannot be reached: ", request.target.authority);
        if (!g_cancellable_is_cancelled(gate->closing))
            refuse(gate, client, is_rule ? "403 Forbidden" : "502 Bad Gateway", error->message);
        return;
    }
    if ((request.is_tunnel && !send_all(client, opened, strlen(opened), gate->closing)) ||
        !send_all(server, request.onward->str, request.onward->len, gate->closing))
        return;
    GThread *outward = g_thread_new("gate", pump, &(Flow){gate, client, server});
    pump(&(Flow){gate, server, client});
    g_thread_join(outward);
}

static void *serve_client(void *data)
{
    g_autofree Flow *client_flow = data;
    serve(client_flow->gate, client_flow->from);
    g_object_unref(client_flow->from);
    g_async_queue_push(client_flow->gate->free_places, client_flow->gate);
    return NULL;
}

static void *accept_clients(void *data)
{
    Gate *gate = data;
    Fd fd = g_unix_connection_receive_fd(G_UNIX_CONNECTION(gate->door_end), gate->closing, NULL);
    g_autoptr(GSocket) listener = fd >= 0 ? g_socket_new_from_fd(fd, NULL) : NULL;
    for (GSocket *client; listener && (client = g_socket_accept(listener, gate->closing, NULL));) {
        g_async_queue_pop(gate->free_places);
        g_thread_unref(
            g_thread_new("gate", serve_client, g_memdup2(&(Flow){gate, client}, sizeof(Flow))));
    }
    return NULL;
}

/* Takes the descriptor. */
static GSocketConnection *as_connection(Fd fd, GError **error)
{
    g_autoptr(GSocket) socket = g_socket_new_from_fd(fd, error);
    return socket ? g_socket_connection_factory_create_connection(socket) : NULL;
}

Gate *gate_open(const GateRules *rules, GError **error)
{
    Fd pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        fail_errno(error, "cannot open the gate");
        return NULL;
    }
    Gate *gate = g_new(Gate, 1);
    *gate = (Gate){rules,
                   pair[0],
                   as_connection(pair[1], NULL),
                   g_cancellable_new(),
                   .free_places = g_async_queue_new(),
                   .refusals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (int i = 0; i < MAX_CONNECTIONS; i++)
        g_async_queue_push(gate->free_places, gate);
    gate->acceptor = g_thread_new("gate", accept_clients, gate);
    return gate;
}

Fd gate_door(const Gate *gate)
{
    return gate->door;
}

char *gate_close(Gate *gate)
{
    g_cancellable_cancel(gate->closing);
    g_thread_join(gate->acceptor);
    for (int i = 0; i < MAX_CONNECTIONS; i++)
        g_async_queue_pop(gate->free_places);
    g_autofree char **lines = (char **)g_hash_table_get_keys_as_array(gate->refusals, NULL);
    char *refusals = *lines ? g_strjoinv("\n", lines) : NULL;
    g_hash_table_unref(gate->refusals);
    g_async_queue_unref(gate->free_places);
    g_object_unref(gate->closing);
    g_object_unref(gate->door_end);
    fd_close(&gate->door);
    g_free(gate);
    return refusals;
}

bool gate_listen(Fd door, GError **error)
{
    g_autoptr(GSocketConnection) door_end = as_connection(door, error);
    g_autoptr(GSocketAddress) place = g_inet_socket_address_new_from_string("127.0.0.1", GATE_PORT);
    g_autoptr(GSocket) listener =
        door_end ? g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, error) : NULL;
    if (!listener)
        return false;
    g_socket_set_listen_backlog(listener, SOMAXCONN);
    return g_socket_bind(listener, place, false, error) && g_socket_listen(listener, error) &&
           g_unix_connection_send_fd(G_UNIX_CONNECTION(door_end), g_socket_get_fd(listener), NULL,
                                     error);
}
