/* The folder state/workspace. The kernel resolves every path beneath it and follows no link. */
#pragma once

#include "base/file.h"
#include "base/settings.h"

#include <sys/stat.h>

/* Where commands see the workspace; a path may begin with it. */
#define WORKSPACE_MOUNT "/workspace"
/* Every file is first written under this name, so a write clears what a killed one left. */
#define WORKSPACE_PARTIAL ".cronclaw-partial"

/* A path that a model gave, relative and without "." or empty parts; the root is ".".
 * Refuses "..", ".git", other absolute paths and control characters. */
char *workspace_path(const char *typed, GError **error);

/* Makes the workspace if it is missing. */
Fd workspace_open_root(const Settings *settings, GError **error);
/* Never blocks. A missing path is G_FILE_ERROR_NOENT. */
Fd workspace_open(Fd root, const char *path, int flags, GError **error);
/* The folder that holds path, made if asked. *name then points into path, at its last part. */
Fd workspace_open_parent(Fd root, const char *path, bool makes, const char **name, GError **error);
/* What a folder holds, sorted; nothing for -1. */
GStrv workspace_names(Fd folder);

/* All of a regular file.  */
GBytes *workspace_read(Fd root, const char *path, size_t max_bytes, GError **error);
/* Puts a file, or for S_IFLNK a link, in one step. In the workspace, only the journal does. */
bool workspace_put(Fd root, const char *path, GBytes *bytes, mode_t mode, bool syncs,
                   GError **error);

bool workspace_is_missing(const GError *error);
