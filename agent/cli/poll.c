#include "base/run_lock.h"
#include "cli/cli.h"
#include "poll/loop.h"
#include "store/notices.h"

extern const CliCommand poll_cli;

static bool run(int argc, char **argv, GError **error)
{
    g_auto(Home) home = {0};
    g_autoptr(GError) mistake = NULL;
    if (!cli_parse(&poll_cli, NULL, 0, &argc, &argv, error) ||
        !home_open_for_run(&home, &mistake, error))
        return false;
    g_autoptr(GError) problem = NULL;
    g_auto(Fd) lock = run_lock_take(home.settings, 0, &problem);
    if (lock < 0 && (lock = run_lock_take_from_stuck(home.settings)) >= 0)
        notice_add(home.db,
                   "I was stuck for ten minutes or more, and have started afresh. Messages from "
                   "that time are answered now.",
                   NULL);
    if (lock < 0)
        return error_is(problem, ERROR_BUSY) || fail(error, "%s", problem->message);
    LoopOutcome outcome = {0};
    if (!loop_run(home.settings, home.db, &(LoopSpec){LOOP_POLL, lock}, &outcome, error))
        return false;
    return mistake ? fail_as(error, ERROR_USAGE, "%s", mistake->message) : outcome.errors == 0;
}

const CliCommand poll_cli = {"poll", NULL,
                             "Answer what is new, then exit; cron runs this each minute", run};
