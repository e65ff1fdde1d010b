#include "cli/setup/foreground.h"

#include <stdio.h>

bool foreground_run(const char *folder, const char *const *argv, GError **error)
{
    int status = 0;
    fflush(stdout);
    return g_spawn_sync(folder, (char **)argv, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL, NULL,
                        &status, error) &&
           (status == 0 || fail(error, "%s failed", argv[0]));
}
