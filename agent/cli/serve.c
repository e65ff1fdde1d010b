#include "base/clock.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/run_lock.h"
#include "cli/cli.h"
#include "poll/alarm.h"
#include "poll/loop.h"
#include "web/dashboard/dashboard.h"
#include "web/webhook.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define POLL_WAIT_MS HOUR_MS

static Fd take_run_lock(const Settings *settings, GError **error)
{
    Fd lock = run_lock_take(settings, 0, NULL);
    if (lock >= 0)
        return lock;
    fputs("Waiting for the current poll to end.\n", stderr);
    return run_lock_take(settings, POLL_WAIT_MS, error);
}

static bool start_webhook_if_new(const Settings *settings, void *data, GError **error)
{
    WebServer **webhook = data;
    return *webhook || !webhook_is_needed(settings) || (*webhook = webhook_start(settings, error));
}

static bool serve(Home *home, LoopOutcome *outcome, GError **error)
{
    g_autoptr(GError) mistake = NULL;
    if (!home_open_for_run(home, &mistake, error))
        return false;
    /* This one tells auth and doctor that waiting for the run lock is of no use. */
    g_auto(Fd) serving = lock_in_state(home->settings, "serve.lock", SECOND_MS, error);
    if (serving < 0)
        return false;
    /* Before the run lock, so that messages are taken even while a long poll ends. */
    g_autoptr(WebServer) webhook = NULL;
    if (!start_webhook_if_new(home->settings, &webhook, error))
        return false;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Dashboard) dashboard = dashboard_start(home->settings, &problem);
    if (!dashboard)
        log_warn("no dashboard: %s", problem->message);
    g_auto(Fd) lock = take_run_lock(home->settings, error);
    if (lock < 0)
        return false;
    return loop_run(home->settings, home->db,
                    &(LoopSpec){LOOP_SERVE, lock, start_webhook_if_new, &webhook}, outcome, error);
}

/* As the same process with the same arguments, so that whatever started it still looks after it. */
static bool restart_after_update(const char *program, GError **error)
{
    g_autofree char *home = settings_find_home(), *words = NULL;
    g_autofree char *path = g_build_filename(home, "state", LOOP_UPDATE_LOCK, NULL);
    g_auto(Fd) lock = lock_take(path, HOUR_MS, error);
    size_t length = 0;
    if (lock < 0 || !g_file_get_contents("/proc/self/cmdline", &words, &length, error))
        return false;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (char *word = words; word < words + length; word += strlen(word) + 1)
        g_ptr_array_add(argv, word);
    g_ptr_array_add(argv, NULL);
    execv(program, (char **)argv->pdata);
    return fail_errno(error, "cannot start %s", program);
}

static bool run(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    /* Read now, since the link names no file once an update has replaced it. */
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    LoopOutcome outcome = {0};
    bool has_served = program && serve(home, &outcome, error);
    alarm_raise(home->settings, *error);
    home_close(home);
    return has_served &&
           (outcome.signal_number != LOOP_UPDATE_SIGNAL || restart_after_update(program, error));
}

const CliCommand serve_cli = {"serve", NULL,
                              "Keep running, with the browser open and the listeners up", run};
