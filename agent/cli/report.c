/* `cronclaw status` and `cronclaw why`. */
#include "inbox/report.h"

#include "cli/cli.h"

#include <stdio.h>

#define FATES_SHOWN 20

static gboolean as_json;
static const GOptionEntry status_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in milliseconds"}, {0}};

static bool run_status(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autoptr(cJSON) status = as_json ? report_status(home->db, home->settings) : NULL;
    g_autofree char *text =
        as_json ? cJSON_Print(status) : report_status_markdown(home->db, home->settings);
    if (!db_check(home->db, error))
        return false;
    if (as_json)
        puts(text);
    else
        cli_print(text);
    return true;
}

static bool run_why(Home *home, char **arguments, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GError) unknown = NULL;
    g_autoptr(Chat) chat = *arguments ? chat_resolve(home->db, *arguments, &unknown) : NULL;
    if (unknown) {
        printf("%s. Chats on no allow-list are never read or answered.\n", unknown->message);
        return true;
    }
    g_autofree char *text = report_why_markdown(home->db, home->settings, chat, FATES_SHOWN);
    cli_print(text);
    return true;
}

const CliCommand status_cli = {"status",   NULL,      "Show channels, chats and budgets",
                               run_status, home_open, status_options};
const CliCommand why_cli = {"why",   "[CHAT]",  "Show what became of the latest messages, and why",
                            run_why, home_open, .max_arguments = 1};
