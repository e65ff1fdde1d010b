/* `cronclaw update`: brings a checkout, its program and the home's database up to date. */
#include "base/clock.h"
#include "base/lock.h"
#include "base/run_lock.h"
#include "cli/cli.h"
#include "cli/setup/foreground.h"
#include "poll/loop.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRAM "/build/cronclaw"
#define RUN_END_MS (5 * MINUTE_MS)

static char *find_checkout(const char *program, GError **error)
{
    g_autofree char *checkout = g_canonicalize_filename("../..", program);
    g_autofree char *git = g_build_filename(checkout, ".git", NULL);
    if (g_str_has_suffix(program, PROGRAM) && g_file_test(git, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&checkout);
    fail_as(error, ERROR_USAGE,
            "%s is not in a git checkout; install the new version as you did this one, and "
            "restart `serve`",
            program);
    return NULL;
}

static bool build(const char *checkout, const char *program, GError **error)
{
    puts("Building...");
    g_autofree char *jobs = g_strdup_printf("-j%u", g_get_num_processors());
    if (!foreground_run(checkout, (const char *[]){"make", "-s", jobs, NULL}, NULL))
        return fail(error, "the build failed (if a library is missing, scripts/start installs it)");
    return foreground_run(NULL, (const char *[]){program, "--version", NULL}, NULL) ||
           fail(error, "the new program does not start");
}

/* No run of the old program may see the new format. */
static bool migrate(const Settings *settings, const char *program, GError **error)
{
    run_lock_signal_loop(settings, LOOP_UPDATE_SIGNAL);
    g_auto(Fd) lock = run_lock_take(settings, RUN_END_MS, error);
    return lock >= 0 &&
           (foreground_run(NULL, (const char *[]){program, migrate_cli.name, NULL}, NULL) ||
            fail(error, "the new program cannot take over this home"));
}

static bool update(const Settings *settings, const char *checkout, const char *program,
                   GError **error)
{
    if (!foreground_run(checkout, (const char *[]){"git", "pull", "--ff-only", NULL}, NULL))
        return fail(error, "`git pull` failed in %s, so nothing was changed", checkout);
    g_autofree char *old = g_strconcat(program, ".old", NULL);
    unlink(old);
    if (link(program, old) != 0)
        return fail_errno(error, "cannot keep the old program as %s", old);
    g_autoptr(GError) problem = NULL;
    if (build(checkout, program, &problem))
        migrate(settings, program, &problem);
    if (problem && rename(old, program) != 0)
        return fail_errno(error, "%s, and %s cannot be put back", problem->message, old);
    unlink(old);
    return !problem || fail(error, "%s; the old program goes on", problem->message);
}

static bool run_update(G_GNUC_UNUSED Home *unopened, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    g_autofree char *checkout = program ? find_checkout(program, error) : NULL;
    g_autofree char *home = settings_find_home();
    g_autoptr(Settings) settings = checkout ? settings_load(home, error) : NULL;
    if (!settings || !file_make_folder(settings->state, error))
        return false;
    g_auto(Fd) lock = lock_in_state(settings, LOOP_UPDATE_LOCK, 0, error);
    bool is_served = run_lock_is_served(settings);
    if (lock < 0 || !update(settings, checkout, program, error))
        return false;
    printf("Up to date%s. CHANGELOG.md says what is new.\n",
           is_served ? ", and `serve` is restarting" : "");
    return true;
}

static bool run_migrate(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    return home_open_strictly(home, error);
}

const CliCommand update_cli = {
    "update", NULL, "In a checkout: pull, build, migrate and restart `serve`", run_update};
const CliCommand migrate_cli = {"migrate", NULL, NULL, run_migrate};
