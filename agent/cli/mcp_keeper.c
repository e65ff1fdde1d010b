#include "base/process.h"
#include "cli/cli.h"
#include "mcp/keeper.h"

#include <sys/prctl.h>

static bool run(int argc, char **argv, GError **error)
{
    if (argc != 2)
        return fail_as(error, ERROR_USAGE, "only cronclaw itself starts " MCP_KEEPER_COMMAND);
    process_exit_with_children_on_signal();
    prctl(PR_SET_NAME, "cronclaw-mcp");
    g_autofree char *home = settings_find_home();
    g_autoptr(Settings) settings = settings_load(home, error);
    return settings && mcp_keeper_serve(settings, argv[1], error);
}

const CliCommand mcp_keeper_cli = {.name = MCP_KEEPER_COMMAND, .run = run};
