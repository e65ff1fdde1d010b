#include "cli/cli.h"
#include "inbox/report.h"

#include <stdio.h>

extern const CliCommand status_cli;

static bool run(int argc, char **argv, GError **error)
{
    gboolean as_json = false;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in milliseconds"}, {0}};
    g_auto(Home) home = {0};
    if (!cli_parse(&status_cli, options, 0, &argc, &argv, error) || !home_open(&home, error))
        return false;
    g_autoptr(cJSON) status = as_json ? report_status(home.db, home.settings) : NULL;
    g_autofree char *text =
        as_json ? cJSON_Print(status) : report_status_markdown(home.db, home.settings);
    if (!db_check(home.db, error))
        return false;
    if (as_json)
        puts(text);
    else
        cli_print(text);
    return true;
}

const CliCommand status_cli = {"status", NULL, "Show channels, chats, watermarks and budgets", run};
