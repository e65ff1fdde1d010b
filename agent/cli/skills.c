#include "base/text.h"
#include "cli/cli.h"
#include "skills/consent.h"
#include "skills/install.h"
#include "skills/report.h"

#include <stdio.h>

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

static bool run(Home *home, char **arguments, GError **error)
{
    g_autofree char *report = carry_out(home, arguments, error);
    return report && fputs(report, stdout) >= 0;
}

const CliCommand skills_cli = {
    .name = "skills",
    .usage = "[add PATH-OR-GIT-URL [NAME...] | allow NAME... | revoke NAME...]",
    .help = "List, add, allow or revoke skills",
    .run = run,
    .open = home_open,
    .max_arguments = G_MAXINT};
