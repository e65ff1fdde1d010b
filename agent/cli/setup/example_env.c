#include "cli/cli.h"

#include <stdio.h>

static bool run(G_GNUC_UNUSED Home *home, G_GNUC_UNUSED char **arguments,
                G_GNUC_UNUSED GError **error)
{
    g_autofree char *text = settings_example();
    return fputs(text, stdout) >= 0;
}

/* Writes .env.example anew after a change to the settings table. */
const CliCommand example_env_cli = {.name = "example-env", .run = run};
