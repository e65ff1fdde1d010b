/* Who may use the dashboard, and its files. The page keeps the token of its login link, and sends
 * it in a header. A cookie would not do: browsers send one to every port of a host. */
#include "web/dashboard/dashboard.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/live_settings.h"
#include "base/lock.h"
#include "base/text.h"
#include "web/dashboard/api.h"
#include "web/dashboard/events.h"

#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>

#define TOKEN_BYTES 32
#define MAX_BODY_BYTES (1 << 20)
#define PICTURES "/api/pictures/"

struct Dashboard {
    const Settings *settings;
    char *token;
    Fd stopping, port_lock;
    WebServer *server;
};

static char *load_token(const Settings *settings, GError **error)
{
    g_autofree char *path = settings_state_path(settings, "dashboard.token");
    g_auto(Fd) lock = lock_in_state(settings, "dashboard.lock", 10 * SECOND_MS, error);
    g_autofree char *token = lock < 0 ? NULL : file_read_text(path, "", error);
    /* 0.1.0 made shorter ones, which its cookies still give away. */
    if (!token || g_regex_match_simple("^[0-9a-f]{64,}\\z", g_strstrip(token), 0, 0))
        return g_steal_pointer(&token);
    g_autofree char *fresh = text_random_hex(TOKEN_BYTES);
    return file_write(path, fresh, strlen(fresh), error) ? g_steal_pointer(&fresh) : NULL;
}

static char *login_url(int port, const char *token)
{
    return g_strdup_printf("http://127.0.0.1:%d/?token=%s", port, token);
}

char *dashboard_login_url(const Settings *settings, int port, GError **error)
{
    g_autofree char *token = load_token(settings, error);
    return token ? login_url(port, token) : NULL;
}

/* Held while this home's dashboard listens there, which tells it from any other program. */
static Fd lock_port(const Settings *settings, int port, int64_t wait_ms, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/dashboard.%d.lock", settings->state, port);
    return lock_take(path, wait_ms, error);
}

bool dashboard_is_running(const Settings *settings)
{
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_auto(Fd) lock = lock_port(settings, settings->dashboard_port, 0, &error);
    return error_is(error, ERROR_BUSY);
}

/* Why a request cannot have come from the dashboard's own page, or NULL. */
static const char *find_foreign(const WebRequest *request)
{
    const char *host = web_header(request, "Host"), *origin = web_header(request, "Origin");
    g_autofree char *by_address = g_strdup_printf("127.0.0.1:%d", request->port);
    g_autofree char *by_name = g_strdup_printf("localhost:%d", request->port);
    if (!text_is(host, by_address) && !text_is(host, by_name))
        return "Refused: the Host is not this dashboard's.\n";
    g_autofree char *own_origin = g_strconcat("http://", host, NULL);
    return origin && !text_is(origin, own_origin)
               ? "Refused: the request comes from another Origin.\n"
               : NULL;
}

/* The page's files are the same for everyone. A wrong link must not replace a right login. */
static bool may_enter(const WebRequest *request, const char *token)
{
    const char *in_link = web_query(request, "token");
    if (!g_str_has_prefix(request->path, "/api/"))
        return !in_link || web_secret_is(in_link, token);
    g_autofree char *expected = g_strconcat("Bearer ", token, NULL);
    return web_secret_is(web_header(request, "Authorization"), expected);
}

static void serve_file(WebRequest *request)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    g_autofree char *path = g_strconcat(
        "agent/web/public", text_is(request->path, "/") ? "/index.html" : request->path, NULL);
    const char *text = text_is(request->method, "GET") ? embedded_text(path) : NULL;
    for (size_t i = 0; text && i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(path, types[i][0])) {
            web_respond_with(request, 200, types[i][1], web_text_response(text));
            return;
        }
    web_respond(request, 404, "There is no such page.\n");
}

static void handle(WebRequest *request, void *data)
{
    const Dashboard *dashboard = data;
    const char *foreign = find_foreign(request);
    if (foreign)
        web_respond(request, 403, foreign);
    else if (!may_enter(request, dashboard->token))
        web_respond(request, 401, "To log in, open the link from: cronclaw dashboard --link\n");
    else if (text_is(request->path, "/api/events"))
        dashboard_events_serve(request, dashboard->settings, dashboard->stopping);
    else if (g_str_has_prefix(request->path, PICTURES))
        dashboard_picture_serve(request, dashboard->settings, request->path + strlen(PICTURES));
    else if (g_str_has_prefix(request->path, "/api/"))
        dashboard_api_serve(request, settings_latest(dashboard->settings, NULL));
    else
        serve_file(request);
}

Dashboard *dashboard_start(const Settings *settings, GError **error)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {0},
    };
    g_autoptr(Dashboard) dashboard = g_new(Dashboard, 1);
    *dashboard = (Dashboard){settings, .stopping = eventfd(0, EFD_CLOEXEC), .port_lock = -1};
    if (dashboard->stopping < 0) {
        fail_errno(error, "cannot start the dashboard");
        return NULL;
    }
    dashboard->token = load_token(settings, error);
    if (dashboard->token)
        dashboard->server = web_server_start(&(WebOptions){.port = settings->dashboard_port,
                                                           .port_setting = "DASHBOARD_PORT",
                                                           .max_body_bytes = MAX_BODY_BYTES,
                                                           .headers = headers,
                                                           .handle = handle,
                                                           .data = dashboard},
                                             error);
    if (!dashboard->server)
        return NULL;
    int port = web_server_port(dashboard->server);
    dashboard->port_lock = lock_port(settings, port, SECOND_MS, NULL);
    g_autofree char *link = login_url(port, dashboard->token);
    /* Others may read systemd's journal. */
    printf("Dashboard: %s\n", g_log_writer_is_journald(fileno(stdout))
                                  ? "`cronclaw dashboard` prints its link"
                                  : link);
    fflush(stdout);
    return g_steal_pointer(&dashboard);
}

void dashboard_stop(Dashboard *dashboard)
{
    eventfd_write(dashboard->stopping, 1);
    g_clear_pointer(&dashboard->server, web_server_stop);
    fd_close(&dashboard->stopping);
    fd_close(&dashboard->port_lock);
    g_free(dashboard->token);
    g_free(dashboard);
}
