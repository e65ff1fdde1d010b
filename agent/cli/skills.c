#include "cli/cli.h"
#include "skills/consent.h"
#include "skills/report.h"

#include <stdio.h>

extern const CliCommand skills_cli;

static bool run(int argc, char **argv, GError **error)
{
    if (!cli_parse(&skills_cli, NULL, G_MAXINT, &argc, &argv, error))
        return false;
    g_auto(Home) home = {0};
    if (!home_open(&home, error))
        return false;
    g_autofree char *request = g_strjoinv(" ", argv + 1);
    g_autofree char *report = argc > 1
                                  ? skills_change_consent(home.db, home.settings, request, error)
                                  : skills_report_text(home.db, home.settings, false);
    if (!report)
        return false;
    fputs(report, stdout);
    return db_check(home.db, error);
}

const CliCommand skills_cli = {.name = "skills",
                               .usage = SKILL_CONSENT_USAGE,
                               .help = "List the skills, or give or withdraw your consent",
                               .run = run};
