#include "workspace/blobs.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/stream.h"
#include "base/text.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define GIT_TIMEOUT_MS (2 * MINUTE_MS)
#define MAX_SAID_BYTES 4096

struct Blobs {
    char *folder, *packs;
    Process *writer, *reader;
};

static const char *const git_environment[] = {"GIT_DIR=.", "GIT_CONFIG_GLOBAL=/dev/null",
                                              "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C", NULL};

#define GIT(blobs, ...)                                                                            \
    (&(ProcessSpec){.argv = (const char *const[]){"git", __VA_ARGS__, NULL},                       \
                    .env = git_environment,                                                        \
                    .folder = (blobs)->folder})

Blobs *blobs_new(const Settings *settings)
{
    Blobs *blobs = g_new0(Blobs, 1);
    blobs->folder = settings_state_path(settings, "checkpoints.git");
    blobs->packs = g_build_filename(blobs->folder, "objects", "pack", NULL);
    return blobs;
}

void blobs_free(Blobs *blobs)
{
    g_clear_pointer(&blobs->writer, process_free);
    g_clear_pointer(&blobs->reader, process_free);
    g_free(blobs->folder);
    g_free(blobs->packs);
    g_free(blobs);
}

char *blob_id(GBytes *bytes)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *header = g_strdup_printf("blob %zu", g_bytes_get_size(bytes));
    g_checksum_update(sum, (const guchar *)header, (gssize)strlen(header) + 1);
    g_checksum_update(sum, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    return g_strdup(g_checksum_get_string(sum));
}

/* Made beside and renamed, because a killed `git init` leaves a lock that stops the next. */
static bool make_repository(const Blobs *blobs, GError **error)
{
    if (g_file_test(blobs->folder, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *partial = g_strconcat(blobs->folder, ".new", NULL);
    if (!file_remove_tree(partial, error) || !file_make_folder(partial, error))
        return false;
    g_autoptr(GBytes) said = process_output(GIT(&(Blobs){partial}, "init", "--quiet", "--bare",
                                                "--template=", "--object-format=sha256"),
                                            NULL, GIT_TIMEOUT_MS, MAX_SAID_BYTES, error);
    return said && (rename(partial, blobs->folder) == 0 ||
                    fail_errno(error, "cannot create %s", blobs->folder));
}

/* Removes what a killed git left, and when a pack is named, every other one. */
static void sweep_packs(const Blobs *blobs, const char *only_pack)
{
    g_autoptr(GDir) folder = g_dir_open(blobs->packs, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_prefix(name, "tmp_") || g_str_has_suffix(name, ".keep") ||
            (only_pack && !strstr(name, only_pack))) {
            g_autofree char *path = g_build_filename(blobs->packs, name, NULL);
            unlink(path);
        }
    }
}

static bool fail_with_words_of(const Process *git, GError **error)
{
    char said[MAX_SAID_BYTES] = "";
    ssize_t count = read(git->errors, said, sizeof said - 1);
    g_autofree char *line = text_one_line(count > 0 ? said : "it stopped", 200);
    return fail(error, "git failed on checkpoints.git: %s", line);
}

static bool send_to(const Process *git, const void *bytes, size_t length, GError **error)
{
    return stream_write(git->input, bytes, length, clock_deadline(GIT_TIMEOUT_MS), NULL) ||
           fail_with_words_of(git, error);
}

bool blobs_add(Blobs *blobs, GBytes *bytes, GError **error)
{
    if (!blobs->writer && make_repository(blobs, error)) {
        sweep_packs(blobs, NULL);
        /* Git syncs a pack to disk, but not loose objects. */
        blobs->writer =
            process_start(GIT(blobs, "-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1",
                              "fast-import", "--quiet", "--depth=0"),
                          error);
    }
    g_autofree char *header = g_strdup_printf("blob\ndata %zu\n", g_bytes_get_size(bytes));
    return blobs->writer && send_to(blobs->writer, header, strlen(header), error) &&
           send_to(blobs->writer, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

bool blobs_flush(Blobs *blobs, GError **error)
{
    g_autoptr(Process) writer = g_steal_pointer(&blobs->writer);
    if (!writer)
        return true;
    fd_close(&writer->input);
    return (process_wait(writer, clock_deadline(GIT_TIMEOUT_MS)) && writer->status == 0) ||
           fail_with_words_of(writer, error);
}

static bool receive_from(const Process *git, char *bytes, size_t length, GError **error)
{
    int64_t deadline = clock_deadline(GIT_TIMEOUT_MS);
    for (ssize_t count; length > 0; bytes += count, length -= (size_t)count)
        if (!stream_wait(git->output, POLLIN, deadline) ||
            (count = read(git->output, bytes, length)) <= 0)
            return fail_with_words_of(git, error);
    return true;
}

GBytes *blobs_read(Blobs *blobs, const char *id, GError **error)
{
    if (!*id)
        return g_bytes_new("", 0);
    if (!blobs->reader)
        blobs->reader = process_start(GIT(blobs, "cat-file", "--batch=%(objectsize)"), error);
    g_autofree char *request = g_strconcat(id, "\n", NULL);
    if (!blobs->reader || !send_to(blobs->reader, request, strlen(request), error))
        return NULL;
    char header[128] = "";
    for (size_t i = 0; !strchr(header, '\n') && i + 1 < sizeof header; i++)
        if (!receive_from(blobs->reader, header + i, 1, error))
            return NULL;
    guint64 size = 0;
    if (!g_ascii_string_to_unsigned(g_strchomp(header), 10, 0, BLOB_MAX_BYTES, &size, NULL)) {
        fail(error, "its copy is missing from checkpoints.git");
        return NULL;
    }
    g_autofree char *bytes = g_malloc(size + 1); /* A line feed follows. */
    if (!receive_from(blobs->reader, bytes, size + 1, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

bool blobs_keep_only(Blobs *blobs, const char *ids, GError **error)
{
    if (!g_file_test(blobs->folder, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GBytes) input = g_bytes_new(ids, strlen(ids));
    g_autoptr(GBytes) said =
        process_output(GIT(blobs, "pack-objects", "--quiet", "--window=0", "objects/pack/pack"),
                       input, GIT_TIMEOUT_MS, MAX_SAID_BYTES, error);
    if (!said)
        return false;
    g_autofree char *pack = g_strchomp(g_strdup(g_bytes_get_data(said, NULL)));
    sweep_packs(blobs, pack);
    return true;
}
