#include "mcp/keeper.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/wake.h"
#include "mcp/client.h"
#include "mcp/transport.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define LINE_TIMEOUT_MS (10 * SECOND_MS)

typedef struct {
    const McpConfig *config;
    McpClient *client;
    Fd connection; /* To the turn that is being served. */
    GCancellable *cancel;
} Keeper;

/* Wakes when the turn is stopped or dies, and by shutdown() once it has its answer. */
static void *cancel_on_hang_up(void *data)
{
    const Keeper *keeper = data;
    stream_wait(keeper->connection, POLLRDHUP, NEVER);
    g_cancellable_cancel(keeper->cancel);
    return NULL;
}

static void hide_keys(cJSON *item)
{
    if (cJSON_IsString(item)) {
        g_autofree char *hidden = secret_hide(item->valuestring);
        cJSON_SetValuestring(item, hidden);
    }
    for (cJSON *child = item->child; child; child = child->next)
        hide_keys(child);
}

static cJSON *carry_out(Keeper *keeper, const cJSON *request)
{
    cJSON *answer = cJSON_CreateObject();
    if (!text_is(json_text(request, "hash"), keeper->config->hash)) {
        json_add_text(answer, "error", "its entry changed just now");
        return answer;
    }
    if (!keeper->client)
        keeper->client =
            mcp_client_new(keeper->config, json_bool(request, "skips_probe"), keeper->cancel);
    const char *tool = json_text(request, "tool");
    g_autoptr(GError) error = NULL;
    if (tool)
        cJSON_AddItemToObject(
            answer, "result",
            mcp_client_call(keeper->client, tool, json_get(request, "arguments"), &error));
    else
        mcp_client_list(keeper->client, &error);
    json_add_text(answer, "error", error ? error->message : NULL);
    cJSON_AddItemToObject(answer, "news", mcp_client_take_news(keeper->client));
    /* Only this process knows the newest token. */
    hide_keys(answer);
    return answer;
}

/* False when told to stop. The connection then stays open, and closes to say that we have ended. */
static bool serve_one(Keeper *keeper)
{
    g_auto(Fd) connection =
        accept4(MCP_KEEPER_LISTENER_FD, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    struct ucred peer = {0};
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid())
        return true;
    g_autoptr(Stream) stream = stream_new(connection, '\n', MCP_MAX_MESSAGE_BYTES);
    g_autofree char *line = stream_read(stream, clock_deadline(LINE_TIMEOUT_MS), NULL);
    g_autoptr(cJSON) request = line ? json_parse(line, -1, NULL) : NULL;
    if (json_bool(request, "stop")) {
        keeper->connection = g_steal_fd(&connection);
        return false;
    }
    /* A call that waited behind another is not made for a turn that has been stopped since. */
    if (!request || stream_wait(connection, POLLRDHUP, 0))
        return true;

    g_cancellable_reset(keeper->cancel);
    keeper->connection = connection;
    GThread *watcher = g_thread_new("mcp-watch", cancel_on_hang_up, keeper);
    g_autoptr(cJSON) answer = carry_out(keeper, request);
    mcp_write_line(connection, answer, clock_deadline(LINE_TIMEOUT_MS), NULL);
    shutdown(connection, SHUT_RDWR);
    g_thread_join(watcher);
    return true;
}

/* A file that cannot be read, as in the middle of an edit, changes nothing. */
static bool is_still_wanted(const McpConfig *config)
{
    g_autoptr(Settings) settings = settings_load(config->folder, NULL);
    g_autoptr(GPtrArray) configs = settings ? mcp_config_load(settings, NULL) : NULL;
    for (guint i = 0; configs && i < configs->len; i++) {
        const McpConfig *other = configs->pdata[i];
        if (text_is(other->name, config->name))
            return text_is(other->hash, config->hash);
    }
    return !configs;
}

bool mcp_keeper_serve(const Settings *settings, const char *name, GError **error)
{
    g_autoptr(McpConfig) config = mcp_config_find(settings, name, error);
    g_auto(Fd) wake = config ? wake_listen(settings->state, error) : -1;
    if (wake < 0)
        return false;
    g_autoptr(GCancellable) cancel = g_cancellable_new();
    Keeper keeper = {config, .cancel = cancel};
    for (bool goes_on = true; goes_on;) {
        struct pollfd watched[] = {
            {MCP_KEEPER_RUN_FD, POLLIN}, {MCP_KEEPER_LISTENER_FD, POLLIN}, {wake, POLLIN}};
        poll(watched, G_N_ELEMENTS(watched), -1);
        if (watched[0].revents)
            goes_on = false;
        else if (watched[1].revents)
            goes_on = serve_one(&keeper);
        else {
            wake_clear(wake);
            goes_on = is_still_wanted(config);
        }
    }
    close(MCP_KEEPER_LISTENER_FD);
    g_clear_pointer(&keeper.client, mcp_client_free);
    return true;
}
