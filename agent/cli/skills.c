#include "base/text.h"
#include "cli/cli.h"
#include "skills/consent.h"
#include "skills/install.h"
#include "skills/report.h"

#include <stdio.h>

extern const CliCommand skills_cli;

static char *carry_out(const Home *home, char **words, GError **error)
{
    if (!*words)
        return skills_report_text(home->db, home->settings, false);
    if (!text_is(words[0], "add")) {
        g_autofree char *request = g_strjoinv(" ", words);
        return skills_change_consent(home->db, home->settings, request, error);
    }
    if (words[1])
        return skills_add(home->db, home->settings, words[1], (const char *const *)words + 2,
                          error);
    cli_fail_usage(&skills_cli, error);
    return NULL;
}

static bool run(int argc, char **argv, GError **error)
{
    if (!cli_parse(&skills_cli, NULL, G_MAXINT, &argc, &argv, error))
        return false;
    g_auto(Home) home = {0};
    if (!home_open(&home, error))
        return false;
    g_autofree char *report = carry_out(&home, argv + 1, error);
    if (!report)
        return false;
    fputs(report, stdout);
    return db_check(home.db, error);
}

const CliCommand skills_cli = {
    .name = "skills",
    .usage = "[add PATH-OR-GIT-URL [NAME...] | allow NAME... | revoke NAME...]",
    .help = "List, add, allow or revoke skills",
    .run = run};
