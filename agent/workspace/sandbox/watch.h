/* Holds a whole sandbox to its limits. Resource limits cannot: they count memory for each process
 * apart, miss what is kept in /tmp, and let root start any number of processes. */
#pragma once

#include "base/file.h"
#include "workspace/sandbox/disk.h"

#define SANDBOX_MAX_PROCESSES 256
#define SANDBOX_MAX_MEMORY_MIB 1024

typedef struct SandboxWatch SandboxWatch;

/* Borrows the guard, which may be NULL. */
SandboxWatch *sandbox_watch_start(DiskGuard *disk, GError **error);
/* For bubblewrap's --json-status-fd. Borrowed. */
Fd sandbox_watch_status_fd(const SandboxWatch *watch);
/* Ends what is left of the sandbox and frees the watch. Returns the limit for which it stopped the
 * sandbox, or NULL. *has_exited says whether the program started and came to an end. */
char *sandbox_watch_end(SandboxWatch *watch, bool *has_exited);
