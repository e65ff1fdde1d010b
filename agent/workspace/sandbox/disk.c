#include "workspace/sandbox/disk.h"

#include "base/file.h"

#include <gio/gio.h>
#include <sys/statvfs.h>

#define SHARE_OF_FREE 4
#define MIN_ALLOWED_BYTES (1 << 20)
#define RECOUNT_BYTES (32 << 20)

static uint64_t free_inodes(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 ? disk.f_favail : 0;
}

uint64_t disk_usage(const char *folder, bool as_copied)
{
    g_autoptr(GFile) file = g_vfs_get_file_for_path(g_vfs_get_local(), folder);
    guint64 bytes = 0;
    g_file_measure_disk_usage(file, as_copied ? G_FILE_MEASURE_APPARENT_SIZE : G_FILE_MEASURE_NONE,
                              NULL, NULL, NULL, &bytes, NULL, NULL, NULL);
    return bytes;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value - MIN(value, over);
}

DiskGuard disk_guard_new(const char *folder)
{
    uint64_t free_bytes = file_free_bytes(folder);
    uint64_t allowed = CLAMP(free_bytes / SHARE_OF_FREE, MIN_ALLOWED_BYTES, DISK_MAX_WRITTEN_BYTES);
    return (DiskGuard){folder, allowed, free_bytes, free_inodes(folder), disk_usage(folder, true),
                       allowed};
}

char *disk_guard_check(DiskGuard *guard, bool has_ended)
{
    uint64_t lost = excess(guard->free_bytes, file_free_bytes(guard->folder));
    /* Others write to the disk too, so only a count can blame the command. */
    if (has_ended || lost > guard->next_count_at) {
        guard->next_count_at = lost + MIN(RECOUNT_BYTES, guard->allowed_bytes / 4);
        if (excess(disk_usage(guard->folder, has_ended), guard->used_bytes) > guard->allowed_bytes)
            return g_strdup_printf(
                "it wrote more than %d MiB%s", (int)(guard->allowed_bytes >> 20),
                guard->allowed_bytes < DISK_MAX_WRITTEN_BYTES ? ", and the disk is tight" : "");
    }
    /* A count misses files that are open but deleted, or in a locked folder. */
    bool is_filling =
        lost > guard->free_bytes / 2 || free_inodes(guard->folder) < guard->free_inodes / 2;
    return is_filling ? g_strdup("the disk was filling up") : NULL;
}
