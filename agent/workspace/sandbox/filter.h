/* The system calls that a sandbox is denied. */
#pragma once

#include "base/file.h"

#include <seccomp.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(scmp_filter_ctx, seccomp_release, NULL)

/* The filter as bubblewrap's --seccomp reads it, or -1. */
Fd sandbox_filter_open(GError **error);
