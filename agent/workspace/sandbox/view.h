/* What a sandbox sees of the file system. */
#pragma once

#include "workspace/sandbox/sandbox.h"

/* Adds bubblewrap's mount options. */
void sandbox_view_add(GStrvBuilder *options, const Settings *settings, const SandboxJob *job);
