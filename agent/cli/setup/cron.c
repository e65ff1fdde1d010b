/* `cronclaw cron install` and `cronclaw cron remove`. */
#include "base/text.h"
#include "cli/cli.h"
#include "cli/setup/crontab.h"

#include <stdio.h>

extern const CliCommand cron_cli;

static bool install(GError **error)
{
    /* Under cron, a wrong setting would fail where nobody looks. */
    g_auto(Home) home = {0};
    g_autofree char *line =
        home_open_as_is(&home, false, error) ? crontab_line(home.settings->home, error) : NULL;
    if (!line || !crontab_put(home.settings->home, line, error))
        return false;
    printf("Your crontab has this line:\n  %s\nThe log is %s/cronclaw.log\n", line,
           home.settings->state);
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
    return true;
}

static bool run(int argc, char **argv, GError **error)
{
    if (!cli_parse(&cron_cli, NULL, 1, &argc, &argv, error))
        return false;
    if (text_is(argv[1], "install"))
        return install(error);
    if (text_is(argv[1], "remove"))
        return remove_line(error);
    return cli_fail_usage(&cron_cli, error);
}

const CliCommand cron_cli = {"cron", "install|remove",
                             "Add or remove the crontab line that polls each minute", run};
