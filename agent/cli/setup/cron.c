/* `cronclaw cron install` and `cronclaw cron remove`. */
#include "base/run_lock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/setup/crontab.h"

#include <stdio.h>

extern const CliCommand cron_cli;

static bool install(bool stays, GError **error)
{
    /* Under cron, a wrong setting would fail where nobody looks. */
    g_auto(Home) home = {0};
    g_autofree char *line = home_open_as_is(&home, false, error)
                                ? crontab_line(home.settings->home, stays, error)
                                : NULL;
    if (!line || !crontab_put(home.settings->home, line, error))
        return false;
    printf("Your crontab has this line:\n  %s\nThe log is %s/cronclaw.log\n", line,
           home.settings->state);
    if (run_lock_stop_staying(home.settings))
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

static bool run(int argc, char **argv, GError **error)
{
    gboolean stays = false;
    const GOptionEntry options[] = {
        {"stay", 0, 0, G_OPTION_ARG_NONE, &stays, "Have cron keep one `serve` running"}, {0}};
    if (!cli_parse(&cron_cli, options, 1, &argc, &argv, error))
        return false;
    if (text_is(argv[1], "install"))
        return install(stays, error);
    if (text_is(argv[1], "remove") && !stays)
        return remove_line(error);
    return cli_fail_usage(&cron_cli, error);
}

const CliCommand cron_cli = {"cron", "install|remove [--stay]",
                             "Add or remove the crontab line that polls each minute", run};
