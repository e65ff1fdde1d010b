/* Locks that the kernel holds, so that a killed process leaves none behind. */
#pragma once

#include "base/file.h"
#include "base/settings.h"

/* Returns the descriptor that holds the lock, or -1 (ERROR_BUSY when another process still has it
 * after wait_ms). The lock lasts until every copy of the descriptor is closed. */
Fd lock_take(const char *path, int64_t wait_ms, GError **error);
/* The same for a file of the state folder. */
Fd lock_in_state(const Settings *settings, const char *name, int64_t wait_ms, GError **error);
