#include "cli/privacy.h"

#include <glib.h>
#include <sys/stat.h>

void privacy_protect(const char *home)
{
    /* The folder covers the owner's own skills, which can hold keys. */
    static const char *const names[] = {".env", ".mcp.json",    "contacts.md",
                                        "soul", "soul/USER.md", "soul/MEMORY.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(home, names[i], NULL);
        struct stat status;
        if (stat(path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)))
            chmod(path, status.st_mode & S_IRWXU);
    }
}
