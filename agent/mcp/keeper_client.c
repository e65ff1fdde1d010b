/* How a turn or a run reaches a keeper. */
#include "base/clock.h"
#include "base/process.h"
#include "base/stream.h"
#include "base/text.h"
#include "mcp/keeper.h"
#include "mcp/transport.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* The keeper sets the real limits. This one allows for other chats' calls ahead of ours. */
#define ANSWER_TIMEOUT_MS (10 * MINUTE_MS)
#define STOP_TIMEOUT_MS (4 * SECOND_MS)
#define MAX_TRIES 3

/* An abstract name leaves no file behind, and does not exist in a sandbox's own network. */
static struct sockaddr_un address_of(const McpConfig *config, pid_t run)
{
    g_autofree char *whole = g_strjoin("\n", config->folder, config->name, config->hash, NULL);
    g_autofree char *hash = text_hash(whole, strlen(whole));
    struct sockaddr_un address = {AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "cronclaw-mcp-%d-%s", run, hash);
    return address;
}

static Fd dial(const struct sockaddr_un *address)
{
    g_auto(Fd) connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct ucred peer = {0};
    bool is_ours =
        connect(connection, (const struct sockaddr *)address, sizeof *address) == 0 &&
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        peer.uid == geteuid();
    return is_ours ? g_steal_fd(&connection) : -1;
}

static void leave_session(G_GNUC_UNUSED void *data)
{
    setsid();
}

/* It is no child of ours, which would end with this turn. Taking the name settles a race. */
static bool start_keeper(const McpConfig *config, const struct sockaddr_un *address, GError **error)
{
    g_auto(Fd) listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (const struct sockaddr *)address, sizeof *address) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        return errno == EADDRINUSE || fail_errno(error, "cannot listen for it");
    g_auto(Fd) run = (int)syscall(SYS_pidfd_open, getppid(), 0);
    if (run < 0)
        return fail_errno(error, "cannot watch the run");
    g_autofree char *program = process_own_program();
    const char *argv[] = {program, MCP_KEEPER_COMMAND, config->name, NULL};
    const int sources[] = {listener, run}, targets[] = {MCP_KEEPER_LISTENER_FD, MCP_KEEPER_RUN_FD};
    return g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
                                            leave_session, NULL, -1, -1, -1, sources, targets,
                                            G_N_ELEMENTS(sources), NULL, NULL, NULL, NULL, error);
}

static Fd reach(const McpConfig *config, GError **error)
{
    struct sockaddr_un address = address_of(config, getppid());
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        Fd connection = dial(&address);
        if (connection >= 0 || !start_keeper(config, &address, error))
            return connection;
        g_usleep((gulong)tries * 50000);
    }
    fail(error, "the process that keeps it does not start");
    return -1;
}

cJSON *mcp_keeper_ask(const McpConfig *config, bool skips_probe, const char *tool,
                      const cJSON *arguments, GError **error)
{
    g_auto(Fd) connection = reach(config, error);
    if (connection < 0)
        return NULL;
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_text(request, "hash", config->hash);
    cJSON_AddBoolToObject(request, "skips_probe", skips_probe);
    json_add_text(request, "tool", tool);
    cJSON_AddItemToObject(request, "arguments", cJSON_Duplicate(arguments, true));
    int64_t deadline = clock_deadline(ANSWER_TIMEOUT_MS);
    g_autoptr(Stream) stream = stream_new(connection, '\n', (size_t)8 * MCP_MAX_MESSAGE_BYTES);
    g_autofree char *answer = mcp_write_line(connection, request, deadline, error)
                                  ? stream_read(stream, deadline, error)
                                  : NULL;
    return answer ? json_parse(answer, -1, error) : NULL;
}

void mcp_keepers_stop(const Settings *settings)
{
    static const char order[] = "{\"stop\":true}\n";
    g_autoptr(GPtrArray) configs = mcp_config_load(settings, NULL);
    guint count = configs ? configs->len : 0;
    g_autofree Fd *connections = g_new(Fd, count);
    int64_t deadline = clock_deadline(STOP_TIMEOUT_MS);
    for (guint i = 0; i < count; i++) {
        struct sockaddr_un address = address_of(configs->pdata[i], getpid());
        connections[i] = dial(&address);
        if (connections[i] >= 0)
            stream_write(connections[i], order, strlen(order), deadline, NULL);
    }
    for (guint i = 0; i < count; i++) {
        if (connections[i] >= 0)
            stream_wait(connections[i], POLLIN, deadline);
        fd_close(&connections[i]);
    }
}
