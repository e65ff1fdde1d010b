#include "base/file.h"

#include "base/encoding.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

void fd_close(Fd *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

GBytes *file_read(const char *path, GError **error)
{
    char *bytes = NULL;
    size_t size = 0;
    return g_file_get_contents(path, &bytes, &size, error) ? g_bytes_new_take(bytes, size) : NULL;
}

char *file_read_text(const char *path, const char *if_missing, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno == ENOENT && if_missing)
            return g_strdup(if_missing);
        fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || status.st_size > FILE_MAX_TEXT_BYTES) {
        fail_as(error, ERROR_TOO_BIG, "%s is not a text file of at most %d MiB", path,
                FILE_MAX_TEXT_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GBytes) bytes = file_read(path, error);
    char *text = bytes ? encoding_decode(bytes, NULL, error) : NULL;
    if (bytes && !text)
        g_prefix_error(error, "cannot read %s: ", path);
    return text;
}

bool file_write_text(const char *path, const char *text, GError **error)
{
    g_autoptr(GBytes) original = file_read(path, NULL);
    g_autoptr(GBytes) bytes = encoding_encode_like(text, original, error);
    if (!bytes) {
        g_autofree char *name = g_path_get_basename(path);
        g_prefix_error(error, "cannot save %s: ", name);
        return false;
    }
    return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

bool file_write(const char *path, const void *bytes, size_t length, GError **error)
{
    g_autofree char *resolved = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    return file_make_folder(folder, error) &&
           g_file_set_contents_full(resolved ? resolved : path, bytes, (gssize)length,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

Fd file_in_memory(const void *bytes, size_t length, GError **error)
{
    g_auto(Fd) fd = memfd_create("cronclaw", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, bytes, length, 0) == (ssize_t)length)
        return g_steal_fd(&fd);
    fail_errno(error, "cannot make a file in memory");
    return -1;
}

char *file_expand_tilde(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                        : g_strdup(path);
}

bool file_is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

uint64_t file_free_bytes(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
}

bool file_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, "cannot create %s", path);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

bool file_remove_tree(const char *path, GError **error)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           fail_errno(error, "cannot remove %s", path);
}

const char *file_image_type(GBytes *bytes)
{
    static const struct {
        size_t offset;
        const char *signature, *type;
    } kinds[] = {
        {0, "\x89PNG\r\n\x1a\n", "image/png"},
        {0, "\xff\xd8\xff", "image/jpeg"},
        {0, "GIF87a", "image/gif"},
        {0, "GIF89a", "image/gif"},
        {8, "WEBPVP8", "image/webp"},
    };
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        size_t length = strlen(kinds[i].signature);
        if (size >= kinds[i].offset + length &&
            memcmp(data + kinds[i].offset, kinds[i].signature, length) == 0)
            return kinds[i].type;
    }
    return NULL;
}
