#include "base/clock.h"
#include "base/file.h"
#include "base/stream.h"
#include "base/text.h"
#include "cli/cli.h"
#include "mcp/login.h"
#include "mcp/oauth.h"
#include "mcp/servers.h"
#include "web/server.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define CALLBACK_PATH "/callback"
#define LOGIN_TIMEOUT_MS (10 * MINUTE_MS)
#define MAX_ADDRESS_BYTES (64 << 10)

/* The answer may come from the browser, on a thread of the listener, or from the terminal. */
typedef struct {
    GMutex lock;
    McpOauth *oauth;
    bool is_answered;
    Fd over; /* Readable once whoever gave it has been told the outcome. */
    GError *error;
} Attempt;

/* Returns what to tell whoever gave the address. */
static const char *take_answer(Attempt *attempt, const char *address)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&attempt->lock);
    g_autoptr(GError) error = NULL;
    if (!attempt->oauth || attempt->is_answered)
        return "No login is waiting.\n";
    mcp_oauth_finish(attempt->oauth, address, &error);
    if (error_is(error, ERROR_USAGE))
        return "That is not the address that this login led to.\n";
    attempt->is_answered = true;
    attempt->error = g_steal_pointer(&error);
    return attempt->error ? "The login failed.\n" : "cronclaw is logged in.\n";
}

static void end_if_answered(void *data)
{
    Attempt *attempt = data;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&attempt->lock);
    if (attempt->is_answered)
        eventfd_write(attempt->over, 1);
}

static void handle_redirect(WebRequest *request, void *attempt)
{
    static const char *const names[] = {"state", "code", "iss", "error"};
    g_autoptr(GString) query = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        mcp_form_add(query, names[i], web_query(request, names[i]));
    const char *outcome = text_is(request->path, CALLBACK_PATH)
                              ? take_answer(attempt, g_string_prepend_c(query, '?')->str)
                              : "";
    /* The response is freed once it has been sent. */
    web_respond_with(request, 200, "text/plain; charset=utf-8",
                     MHD_create_response_from_buffer_with_free_callback_cls(
                         strlen(outcome), (char *)outcome, end_if_answered, attempt));
}

static bool await_answer(Attempt *attempt)
{
    g_autoptr(Stream) typed = stream_new(STDIN_FILENO, '\n', MAX_ADDRESS_BYTES);
    struct pollfd watched[] = {{attempt->over, POLLIN}, {STDIN_FILENO, POLLIN}};
    int64_t deadline = clock_deadline(LOGIN_TIMEOUT_MS);
    while (poll(watched, G_N_ELEMENTS(watched), clock_left_ms(deadline)) > 0 &&
           !watched[0].revents) {
        g_autoptr(GError) error = NULL;
        for (char *line; (line = stream_read(typed, 0, &error)); g_free(line))
            fputs(take_answer(attempt, line), stdout);
        fflush(stdout);
        end_if_answered(attempt);
        if (!error_is(error, ERROR_TIMEOUT))
            watched[1].fd = -1;
    }
    return watched[0].revents;
}

static bool log_in(const McpConfig *config, GError **error)
{
    g_auto(Fd) over = eventfd(0, EFD_CLOEXEC);
    Attempt attempt = {.over = over};
    WebOptions options = {config->callback_port, "oauth.callbackPort", 0, handle_redirect,
                          &attempt};
    WebServer *listener = web_server_start(&options, error);
    if (!listener)
        return false;
    g_autofree char *redirect_uri =
        g_strdup_printf("http://127.0.0.1:%d" CALLBACK_PATH, web_server_port(listener));
    g_mutex_lock(&attempt.lock);
    g_autoptr(McpOauth) oauth = attempt.oauth = mcp_oauth_begin(config, redirect_uri, error);
    g_mutex_unlock(&attempt.lock);
    if (oauth) {
        g_autofree char *page = mcp_oauth_page(oauth);
        printf(
            "Open this page, and agree:\n\n%s\n\nA browser on another machine will end on a page "
            "that does not load. Paste that page's address here.\n",
            page);
        fflush(stdout);
    }
    bool has_answer =
        oauth && (await_answer(&attempt) || fail(error, "no answer came in 10 minutes"));
    web_server_stop(listener);
    if (has_answer && attempt.error)
        g_propagate_error(error, attempt.error);
    return has_answer && !attempt.error;
}

/* Of one server, or (NULL) of all. Returns whether they are healthy. */
static bool print_health(const Home *home, const char *name)
{
    g_autoptr(cJSON) rows = mcp_health(home->settings, home->db);
    bool is_healthy = true;
    JSON_EACH (row, rows) {
        g_autofree char *line = mcp_health_describe(row);
        if (name && !text_is(json_text(row, "name"), name))
            continue;
        puts(line);
        is_healthy &= !json_text(row, "problem");
    }
    if (!json_first(rows))
        printf("There is no server in %s/" MCP_CONFIG_FILE ".\n", home->settings->home);
    return is_healthy;
}

static bool run(Home *home, char **arguments, GError **error)
{
    bool logs_out = text_is(*arguments, "logout");
    if (*arguments && !((logs_out || text_is(*arguments, "login")) && arguments[1]))
        return cli_fail_usage(&mcp_cli, error);
    if (!*arguments)
        return print_health(home, NULL);
    g_autoptr(McpConfig) config = mcp_config_find(home->settings, arguments[1], error);
    if (!config)
        return false;
    if (!config->url)
        return fail(error, "%s is a program, and has no login", config->name);
    if (logs_out)
        return mcp_login_forget(config, error) && printf("Logged out of %s.\n", config->name) > 0;
    if (!log_in(config, error)) {
        g_prefix_error(error, "%s: ", config->name);
        return false;
    }
    mcp_server_check(home->db, config);
    return print_health(home, config->name);
}

const CliCommand mcp_cli = {.name = "mcp",
                            .usage = "[login NAME | logout NAME]",
                            .help = "List the MCP servers, or log in to one",
                            .run = run,
                            .open = home_open,
                            .max_arguments = 2};
