/* A whole home as tar archives, one after the other, in a vault. */
#pragma once

#include "cli/backup/vault.h"
#include "cli/cli.h"

/* The caller holds the run lock, so that the browser's profile is at rest. */
bool home_archive_pack(const Home *home, Vault *vault, GError **error);
/* Into an empty folder, which the caller removes after a failure. */
bool home_archive_unpack(Vault *vault, const char *folder, GError **error);
