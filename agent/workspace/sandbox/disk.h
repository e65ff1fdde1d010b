/* Keeps a command from filling the disk. No quota is open to an ordinary user, so this watches. */
#pragma once

#include "base/error.h"

#define DISK_MAX_WRITTEN_BYTES (1 << 30)

/* By the files' lengths if as_copied, else by the blocks that they take. */
uint64_t disk_usage(const char *folder, bool as_copied);

typedef struct {
    const char *folder; /* Where the command writes. */
    /* The limit, or on a tight disk less: undo needs room for a copy, and the store for its work.
     */
    uint64_t allowed_bytes;
    uint64_t free_bytes, free_inodes, used_bytes; /* At the start. */
    uint64_t next_count_at;                       /* Of the free bytes lost since. */
} DiskGuard;

DiskGuard disk_guard_new(const char *folder);
/* Why the command must stop, or NULL. Cheap until the disk has lost more than is allowed. */
char *disk_guard_check(DiskGuard *guard, bool has_ended);
