/* `cronclaw doctor`: tries each part as a run from cron would find it. */
#include "cli/setup/doctor.h"
#include "base/dotenv.h"
#include "base/run_lock.h"
#include "base/secret.h"
#include "base/setting_table.h"
#include "base/text.h"
#include "cli/setup/crontab.h"

#include <stdio.h>

#define CRON_PATH "/usr/bin:/bin"
#define MAX_LINE_BYTES 2000

void doctor_say(Doctor *doctor, Finding finding, const char *format, ...)
{
    static const char *const labels[] = {"ok", "warn", "FAIL"};
    g_autofree char *text = TEXT_FORMATTED(format);
    g_autofree char *redacted = secret_redact(text);
    g_autofree char *line = text_one_line(redacted, MAX_LINE_BYTES);
    printf("%-4s  %-10s %s\n", labels[finding], doctor->subject, line);
    fflush(stdout);
    doctor->counts[finding]++;
}

static void check_cron(Doctor *doctor)
{
    doctor->subject = "cron";
    if (doctor->is_served) {
        doctor_say(doctor, FINDING_OK, "not needed while `cronclaw serve` is running");
        return;
    }
    g_autoptr(GError) problem = NULL;
    g_autofree char *found = crontab_find(doctor->settings->home, &problem);
    bool stays = found && strstr(found, " " RUN_LOCK_STAY_FLAG);
    g_autofree char *wanted = found ? crontab_line(doctor->settings->home, stays, &problem) : NULL;
    if (!wanted)
        doctor_say(doctor, FINDING_FAILURE, "%s", problem->message);
    else if (!*found)
        doctor_say(doctor, FINDING_FAILURE,
                   "nothing polls this home; run `cronclaw cron install`, or keep `cronclaw serve` "
                   "running");
    else if (!crontab_daemon_runs())
        doctor_say(doctor, FINDING_FAILURE, "no cron daemon is running; " CRONTAB_START_DAEMON);
    else if (!text_is(found, wanted))
        doctor_say(doctor, FINDING_WARNING,
                   "the crontab has `%s`; `cronclaw cron install` would put the usual line for "
                   "this program in its place",
                   found);
    else
        doctor_say(doctor, FINDING_OK, "a daemon runs, and the crontab %s",
                   stays ? "starts `serve` within a minute" : "polls each minute");
}

/* Leaves .env and cron's PATH as the only variables. */
static bool forget_this_shell(Doctor *doctor, Settings *settings, GError **error)
{
    GHashTable *variables = dotenv_parse(settings->text, error);
    if (!variables)
        return false;
    doctor->subject = "settings";
    for (const Setting *setting = setting_table; setting->name; setting++) {
        const char *ours = g_getenv(setting->name);
        if (text_is_set(ours) && !text_is(ours, g_hash_table_lookup(variables, setting->name)))
            doctor_say(doctor, FINDING_WARNING,
                       "%s comes from this shell, which cron does not see; put it in .env",
                       setting->name);
    }
    g_hash_table_insert(variables, g_strdup("PATH"), g_strdup(CRON_PATH));
    g_hash_table_insert(variables, g_strdup("HOME"), g_strdup(g_get_home_dir()));
    g_hash_table_unref(settings->variables);
    settings->variables = variables;
    return g_setenv("PATH", CRON_PATH, true);
}

static gboolean is_live;
static const GOptionEntry options[] = {
    {"live", 0, 0, G_OPTION_ARG_NONE, &is_live, "Also spend one small turn on the model"}, {0}};

static bool run(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    if (!doctor_mend_store(error) || !home_open(home, error))
        return false;
    /* Let go at once: the check that needs the browser takes its own turn. */
    g_autoptr(GError) problem = NULL;
    Fd lock = run_lock_await(home->settings, cli_say_waiting, NULL, &problem);
    fd_close(&lock);

    Doctor doctor = {home->settings, home->db, .is_served = error_is(problem, ERROR_BUSY),
                     .is_live = is_live};
    check_cron(&doctor);
    if (!doctor.is_served && !forget_this_shell(&doctor, home->settings, error))
        return false;
    for (const DoctorCheck *check = doctor_checks; check->subject; check++) {
        doctor.subject = check->subject;
        check->run(&doctor);
    }
    int failures = doctor.counts[FINDING_FAILURE], warnings = doctor.counts[FINDING_WARNING];
    if (failures || warnings)
        printf("\n%d to fix, %d to look at.\n", failures, warnings);
    else
        puts("\nAll is well.");
    return db_check(home->db, error) && failures == 0;
}

const CliCommand doctor_cli = {
    "doctor", "[--live]", "Check the whole set-up, and say how to fix it", run, .options = options};
