#include "web/dashboard/dashboard.h"

#include "cli/cli.h"

#include <glib-unix.h>
#include <stdio.h>

static bool print_link(const Settings *settings, GError **error)
{
    if (!settings->dashboard_port)
        return fail_as(error, ERROR_USAGE, "--link needs a fixed DASHBOARD_PORT, and that is 0");
    g_autofree char *link = dashboard_login_url(settings, settings->dashboard_port, error);
    return link && puts(link) >= 0;
}

static char *port;
static gboolean only_link;
static const GOptionEntry options[] = {
    {"port", 0, 0, G_OPTION_ARG_STRING, &port, "Listen here in place of DASHBOARD_PORT", "N"},
    {"link", 0, 0, G_OPTION_ARG_NONE, &only_link,
     "Only print the login link, for a dashboard that is running already"},
    {0},
};

static gboolean quit(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static bool run(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    if (port)
        g_setenv("DASHBOARD_PORT", port, true);
    if (!home_open(home, error))
        return false;
    if (only_link || dashboard_is_running(home->settings))
        return print_link(home->settings, error);

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, false);
    g_unix_signal_add(SIGINT, quit, loop);
    g_unix_signal_add(SIGTERM, quit, loop);
    g_autoptr(Dashboard) dashboard = dashboard_start(home->settings, error);
    if (dashboard)
        g_main_loop_run(loop);
    return dashboard;
}

const CliCommand dashboard_cli = {"dashboard", NULL,
                                  "Serve the dashboard on this machine, and print its login link",
                                  run, .options = options};
