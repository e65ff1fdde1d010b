#include "workspace/content.h"

#include "workspace/blobs.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define UNKEPT "?"

void content_clear(Content *content)
{
    g_free(content->id);
    g_free(content->stamp);
    g_bytes_unref(content->bytes);
}

struct stat content_status(Fd folder, const char *name)
{
    struct stat status;
    return folder != -1 && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0
               ? status
               : (struct stat){0};
}

char *content_stamp(const struct stat *status)
{
    return g_strdup_printf("%jx %jx.%lx", (uintmax_t)status->st_size,
                           (uintmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static GBytes *read_link(Fd folder, const char *name)
{
    char target[PATH_MAX];
    ssize_t length = readlinkat(folder, name, target, sizeof target);
    return length > 0 ? g_bytes_new(target, (size_t)length) : NULL;
}

Content content_in(Fd folder, const char *name)
{
    struct stat status = content_status(folder, name);
    Content content = {status.st_mode, .stamp = content_stamp(&status),
                       .time =
                           CLAMP(status.st_mtim.tv_sec, 0, G_MAXINT64 / SECOND_NS - 1) * SECOND_NS +
                           status.st_mtim.tv_nsec};
    if (S_ISREG(status.st_mode))
        content.bytes = workspace_read(folder, name, BLOB_MAX_BYTES, NULL);
    else if (S_ISLNK(status.st_mode))
        content.bytes = read_link(folder, name);
    if (content.bytes)
        content.id = blob_id(content.bytes);
    else if (!status.st_mode || S_ISDIR(status.st_mode))
        content.id = g_strdup("");
    else
        content.id = g_strconcat(UNKEPT, content.stamp, NULL);
    return content;
}

Content content_at(Fd root, const char *path)
{
    const char *name = NULL;
    g_auto(Fd) folder = workspace_open_parent(root, path, false, &name, NULL);
    return content_in(folder, name);
}

void content_set_time(Fd folder, const char *name, int64_t time)
{
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {time / SECOND_NS, time % SECOND_NS}};
    if (time > 0)
        utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
}

bool content_is_unkept(const char *id)
{
    return g_str_has_prefix(id, UNKEPT);
}
