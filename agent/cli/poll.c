#include "base/run_lock.h"
#include "cli/cli.h"
#include "poll/alarm.h"
#include "poll/loop.h"
#include "store/notices.h"

static bool poll_once(Home *home, GError **error)
{
    g_autoptr(GError) mistake = NULL;
    if (!home_open_for_run(home, &mistake, error))
        return false;
    g_autoptr(GError) problem = NULL;
    g_auto(Fd) lock = run_lock_take(home->settings, 0, &problem);
    if (lock < 0 && (lock = run_lock_take_from_stuck(home->settings)) >= 0)
        notice_add(home->db,
                   "I was stuck for ten minutes or more, and have started afresh. Messages from "
                   "that time are answered now.",
                   NULL);
    if (lock < 0)
        return error_is(problem, ERROR_BUSY) || fail(error, "%s", problem->message);
    LoopOutcome outcome = {0};
    if (!loop_run(home->settings, home->db, &(LoopSpec){LOOP_POLL, lock}, &outcome, error))
        return false;
    return mistake ? fail_as(error, ERROR_USAGE, "%s", mistake->message) : outcome.errors == 0;
}

static gboolean stays;
static const GOptionEntry options[] = {
    {"stay", 0, 0, G_OPTION_ARG_NONE, &stays, "Become `serve`, unless one is running"}, {0}};

static bool run(Home *home, char **arguments, GError **error)
{
    g_autofree char *folder = settings_find_home(),
                    *state = g_build_filename(folder, "state", NULL);
    /* Beside a `serve`, a poll only sees that it is not stuck. */
    if (stays && !run_lock_is_served(&(Settings){.state = state}))
        return serve_cli.run(home, arguments, error);
    bool is_done = poll_once(home, error);
    alarm_raise(home->settings, *error);
    return is_done;
}

const CliCommand poll_cli = {"poll", "[--stay]",
                             "Answer what is new, then exit; cron runs this each minute", run,
                             .options = options};
