#include "base/process.h"
#include "cli/cli.h"
#include "mcp/keeper.h"

#include <sys/prctl.h>

static bool run(G_GNUC_UNUSED Home *home, char **arguments, GError **error)
{
    process_exit_with_children_on_signal();
    prctl(PR_SET_NAME, "cronclaw-mcp");
    g_autofree char *folder = settings_find_home();
    g_autoptr(Settings) settings = settings_load(folder, error);
    return settings && mcp_keeper_serve(settings, *arguments, error);
}

const CliCommand mcp_keeper_cli = {.name = MCP_KEEPER_COMMAND,
                                   .usage = "NAME",
                                   .run = run,
                                   .min_arguments = 1,
                                   .max_arguments = 1};
