/* `cronclaw cron install` and `cronclaw cron remove`. */
#include "base/run_lock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/setup/crontab.h"

#include <stdio.h>

static bool install(Home *home, bool stays, GError **error)
{
    /* Under cron, a wrong setting would fail where nobody looks. */
    g_autofree char *line =
        home_open_strictly(home, error) ? crontab_line(home->settings->home, stays, error) : NULL;
    if (!line || !crontab_put(home->settings->home, line, error))
        return false;
    printf("Your crontab has this line:\n  %s\nThe log is %s/cronclaw.log\n", line,
           home->settings->state);
    if (run_lock_stop_staying(home->settings))
        puts("Stopped the `serve` that cron had started.");
    if (stays)
        puts("Within a minute cron starts `serve`, and again whenever it has ended.");
    if (!crontab_daemon_runs())
        puts("No cron daemon is running; " CRONTAB_START_DAEMON ".");
    return true;
}

static bool remove_line(GError **error)
{
    g_autofree char *home = settings_find_home();
    g_autofree char *found = crontab_find(home, error);
    if (!found || !crontab_put(home, NULL, error))
        return false;
    if (*found)
        printf("Removed from your crontab:\n  %s\n", found);
    else
        printf("Your crontab has no line for %s.\n", home);
    g_autofree char *state = g_build_filename(home, "state", NULL);
    if (run_lock_stop_staying(&(Settings){.state = state}))
        puts("Stopped the `serve` that cron had started.");
    return true;
}

static gboolean is_staying;
static const GOptionEntry options[] = {
    {"stay", 0, 0, G_OPTION_ARG_NONE, &is_staying, "Have cron keep one `serve` running"}, {0}};

static bool run(Home *home, char **arguments, GError **error)
{
    if (text_is(*arguments, "install"))
        return install(home, is_staying, error);
    if (text_is(*arguments, "remove") && !is_staying)
        return remove_line(error);
    return cli_fail_usage(&cron_cli, error);
}

const CliCommand cron_cli = {
    "cron", "install|remove [--stay]", "Add or remove the crontab line that polls each minute",
    run,    .options = options,        .max_arguments = 1};
