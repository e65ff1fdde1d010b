/* Whole files and descriptors. */
#pragma once

#include "base/error.h"

/* A descriptor closed at the end of its scope: `g_auto(Fd) fd = open(...)`. */
typedef int Fd;
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)

#define FILE_MAX_TEXT_BYTES (4 << 20)

GBytes *file_read(const char *path, GError **error);
/* Reads a file that people edit, in any encoding: see encoding_decode().
 * A missing file gives a copy of if_missing, or an error when that is NULL. */
char *file_read_text(const char *path, const char *if_missing, GError **error);

/* Writes such a file like file_write(), keeping its encoding: see encoding_encode_like(). */
bool file_write_text(const char *path, const char *text, GError **error);

/* Replaces a file in one durable step, making its folders. A new file is private to the user;
 * a symbolic link keeps pointing at the new contents. */
bool file_write(const char *path, const void *bytes, size_t length, GError **error);

/* A descriptor of a file that holds the bytes, and has no name and no place on disk; or -1. */
Fd file_in_memory(const void *bytes, size_t length, GError **error);

/* With the user's home folder in place of a leading "~/". */
char *file_expand_tilde(const char *path);
/* Whether a path is the folder or lies in it, by their names alone. */
bool file_is_within(const char *path, const char *folder);

/* Of the disk that the path is on; 0 if there is no such path. */
uint64_t file_free_bytes(const char *path);
bool file_make_folder(const char *path, GError **error);
/* Removes a file or a folder with all in it, following no link. Absent counts as removed. */
bool file_remove_tree(const char *path, GError **error);

/* The media type of a PNG, JPEG, GIF or WebP image by its first bytes, or NULL. */
const char *file_image_type(GBytes *bytes);
