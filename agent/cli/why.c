#include "cli/cli.h"
#include "inbox/report.h"

#include <stdio.h>

#define SHOWN 20

extern const CliCommand why_cli;

static bool run(int argc, char **argv, GError **error)
{
    g_auto(Home) home = {0};
    if (!cli_parse(&why_cli, NULL, 1, &argc, &argv, error) || !home_open(&home, error))
        return false;
    g_autoptr(GError) unknown = NULL;
    g_autoptr(Chat) chat = argc > 1 ? chat_resolve(home.db, argv[1], &unknown) : NULL;
    if (unknown) {
        printf("%s. Chats on no allow-list are never read or answered.\n", unknown->message);
        return true;
    }
    g_autofree char *text = report_why_markdown(home.db, home.settings, chat, SHOWN);
    cli_print(text);
    return db_check(home.db, error);
}

const CliCommand why_cli = {"why", "[CHAT]", "Show what became of the latest messages, and why",
                            run};
