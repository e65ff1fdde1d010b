#include "base/lock.h"
#include "cli/cli.h"
#include "poll/loop.h"

extern const CliCommand poll_cli;

static bool run(int argc, char **argv, GError **error)
{
    g_auto(Home) home = {0};
    if (!cli_parse(&poll_cli, NULL, 0, &argc, &argv, error) || !home_open_as_is(&home, true, error))
        return false;
    /* Before the lock: a chat that was taken off the list could keep the last run lingering. */
    if (!home_apply_lists(&home, error))
        return false;
    g_autoptr(GError) problem = NULL;
    g_autofree char *path = settings_state_path(home.settings, "run.lock");
    g_auto(Fd) lock = lock_take(path, 0, &problem);
    if (lock < 0)
        return error_is(problem, ERROR_BUSY) || fail(error, "%s", problem->message);
    LoopOutcome outcome = {0};
    return loop_run(home.settings, home.db, LOOP_POLL, lock, &outcome, error) &&
           outcome.errors == 0;
}

const CliCommand poll_cli = {"poll", NULL,
                             "Answer what is new, then exit; cron runs this each minute", run};
