#include "workspace/workspace.h"

#include "base/clock.h"
#include "base/stream.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_PATH_BYTES 1024

static bool check_path(const char *path, GError **error)
{
    if (strlen(path) > MAX_PATH_BYTES)
        return fail(error, "a path can have at most %d bytes", MAX_PATH_BYTES);
    if (*path == '/' || text_is(path, "~") || g_str_has_prefix(path, "~/"))
        return fail(error, "that is outside the workspace; give a relative path");
    for (; *path; path++)
        if (g_ascii_iscntrl(*path))
            return fail(error, "a path cannot hold control characters");
    return true;
}

char *workspace_path(const char *typed, GError **error)
{
    if (text_is(typed, WORKSPACE_MOUNT) || g_str_has_prefix(typed, WORKSPACE_MOUNT "/"))
        typed += strlen(WORKSPACE_MOUNT) + strspn(typed + strlen(WORKSPACE_MOUNT), "/");
    if (!check_path(typed, error))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(typed, "/", -1);
    g_autoptr(GString) path = g_string_new(NULL);
    for (char **part = parts; *part; part++) {
        if (text_is(*part, "..") || g_ascii_strcasecmp(*part, ".git") == 0) {
            fail(error, "a path cannot hold \"%s\"", *part);
            return NULL;
        }
        if (**part && !text_is(*part, "."))
            text_append_item(path, "/", *part);
    }
    return path->len ? text_take(&path) : g_strdup(".");
}

Fd workspace_open_root(const Settings *settings, GError **error)
{
    g_autofree char *path = settings_state_path(settings, "workspace");
    if (!file_make_folder(path, error))
        return -1;
    Fd root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        fail_errno(error, "cannot open the workspace");
    return root;
}

Fd workspace_open(Fd root, const char *path, int flags, GError **error)
{
    struct open_how how = {
        .flags = (unsigned)(flags | O_CLOEXEC | (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY)),
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    Fd fd = (Fd)syscall(SYS_openat2, root, path, &how, sizeof how);
    if (fd >= 0)
        return fd;
    if (errno == ENOENT)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s does not exist", path);
    else if (errno == ELOOP)
        fail(error, "%s leads through a symbolic link, and links are not followed", path);
    else
        fail_errno(error, "cannot open %s", path);
    return -1;
}

bool workspace_is_missing(const GError *error)
{
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT);
}

Fd workspace_open_parent(Fd root, const char *path, bool makes, const char **name, GError **error)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *folder = slash ? g_strndup(path, (size_t)(slash - path)) : g_strdup(".");
    *name = slash ? slash + 1 : path;
    if (slash && makes) {
        const char *folder_name = NULL;
        g_auto(Fd) above = workspace_open_parent(root, folder, true, &folder_name, error);
        if (above < 0)
            return -1;
        if (mkdirat(above, folder_name, 0755) != 0 && errno != EEXIST) {
            fail_errno(error, "cannot create %s", folder);
            return -1;
        }
    }
    return workspace_open(root, folder, O_RDONLY | O_DIRECTORY, error);
}

GStrv workspace_names(Fd folder)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    struct dirent **entries = NULL;
    int count = folder >= 0 ? scandirat(folder, ".", &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        if (!text_is(entries[i]->d_name, ".") && !text_is(entries[i]->d_name, ".."))
            g_strv_builder_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return g_strv_builder_end(names);
}

static bool check_readable(const char *path, const struct stat *status, size_t max_bytes,
                           GError **error)
{
    if (!S_ISREG(status->st_mode))
        return fail(error, "%s is %s", path,
                    S_ISDIR(status->st_mode) ? "a folder" : "not a regular file");
    return (size_t)status->st_size <= max_bytes ||
           fail_as(error, ERROR_TOO_BIG, "%s is larger than %zu MiB", path, max_bytes >> 20);
}

GBytes *workspace_read(Fd root, const char *path, size_t max_bytes, GError **error)
{
    struct stat status = {0};
    g_auto(Fd) fd = workspace_open(root, path, O_RDONLY, error);
    if (fd < 0 || (fstat(fd, &status) != 0 && !fail_errno(error, "cannot read %s", path)) ||
        !check_readable(path, &status, max_bytes, error))
        return NULL;
    size_t size = (size_t)status.st_size, length = 0;
    g_autofree char *bytes = g_malloc(size + 1);
    for (ssize_t count; length < size && (count = read(fd, bytes + length, size - length));) {
        if (count < 0) {
            fail_errno(error, "cannot read %s", path);
            return NULL;
        }
        length += (size_t)count;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), length);
}

static bool write_partial(Fd folder, GBytes *bytes, mode_t mode, bool syncs)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (S_ISLNK(mode)) {
        g_autofree char *target = g_strndup(data, size);
        return symlinkat(target, folder, WORKSPACE_PARTIAL) == 0;
    }
    g_auto(Fd) fd =
        openat(folder, WORKSPACE_PARTIAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && stream_write(fd, data, size, NEVER, NULL) &&
           fchmod(fd, mode & ALLPERMS) == 0 && (!syncs || fsync(fd) == 0);
}

bool workspace_put(Fd root, const char *path, GBytes *bytes, mode_t mode, bool syncs,
                   GError **error)
{
    const char *name = NULL;
    g_auto(Fd) folder = workspace_open_parent(root, path, true, &name, error);
    if (folder < 0)
        return false;
    unlinkat(folder, WORKSPACE_PARTIAL, 0);
    if (write_partial(folder, bytes, mode, syncs) &&
        renameat(folder, WORKSPACE_PARTIAL, folder, name) == 0 && (!syncs || fsync(folder) == 0))
        return true;
    fail_errno(error, "cannot write %s", path);
    unlinkat(folder, WORKSPACE_PARTIAL, 0);
    return false;
}
