#include "base/embedded.h"

#include <glib.h>
#include <string.h>

const char *embedded_text(const char *path)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}

char *embedded_joined(const char *prefix)
{
    GString *joined = g_string_new(NULL);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, prefix))
            g_string_append(joined, file->text);
    return g_string_free(joined, joined->len == 0);
}
