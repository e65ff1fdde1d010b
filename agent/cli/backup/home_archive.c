#include "cli/backup/home_archive.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/stream.h"
#include "base/text.h"
#include "store/snapshot.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define MAX_COMPLAINT_BYTES 8192
#define DATABASE "state/cronclaw.db"
#define SNAPSHOT "state/snapshot.db"

/* The live database and its copies, and what is made again when it is missing. */
static const char *const left_out[] = {
    "cronclaw.db",
    "cronclaw.db-wal",
    "cronclaw.db-shm",
    "copies",
    "damaged-*",
    "stages",
    "converted",
    "claude",
    "session/Default/Cache",
    "session/Default/Code Cache",
    "session/SingletonLock",
    "session/SingletonSocket",
    NULL,
};

/* file, unless it is -1, becomes tar's descriptor 3. */
static Process *start_tar(GStrvBuilder *arguments, Fd file, GError **error)
{
    g_auto(GStrv) argv = g_strv_builder_end(arguments);
    /* TAR_OPTIONS and the like must not change what a backup holds. */
    const char *const env[] = {"LC_ALL=C.UTF-8", NULL};
    return process_start(
        &(ProcessSpec){(const char *const *)argv, env, .fds = &file, .fd_count = file >= 0}, error);
}

/* tar says nothing while all is well, so its first line is the failure. */
static bool finish_tar(Process *tar, GError **error)
{
    g_autoptr(Stream) errors = stream_new(tar->errors, '\n', MAX_COMPLAINT_BYTES);
    g_autofree char *said = stream_read(errors, NEVER, NULL);
    if (said) {
        g_autofree char *line = text_one_line(said, MAX_COMPLAINT_BYTES);
        return fail(error, "%s", line);
    }
    return (process_wait(tar, NEVER) && tar->status == 0) ||
           fail(error, "tar ended with status %d", tar->status);
}

/* Waits for one end of tar; false as soon as it complains. */
static bool await_tar(const Process *tar, Fd end, short events)
{
    struct pollfd watched[] = {{end, events}, {tar->errors, POLLIN}};
    poll(watched, G_N_ELEMENTS(watched), -1);
    return !(watched[1].revents & POLLIN);
}

static bool pack(GStrvBuilder *arguments, Fd file, Vault *vault, GError **error)
{
    g_autoptr(Process) tar = start_tar(arguments, file, error);
    if (!tar)
        return false;
    g_autofree char *bytes = g_malloc(VAULT_CHUNK_BYTES);
    while (await_tar(tar, tar->output, POLLIN)) {
        ssize_t count = read(tar->output, bytes, VAULT_CHUNK_BYTES);
        if (count == 0)
            break;
        if (count > 0 && !vault_write(vault, bytes, (size_t)count, error))
            return false;
    }
    return finish_tar(tar, error);
}

static GStrvBuilder *packing_arguments(const Settings *settings)
{
    GStrvBuilder *arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "tar", "--create", "--file=-", "--blocking-factor=128",
                            "--hard-dereference", "--warning=no-file-ignored", "--no-unquote",
                            "--directory", settings->home, NULL);
    return arguments;
}

/* Links are followed here, since people keep such files with their dotfiles. One that leads
 * nowhere is a failure, unless it is an editor's lock. */
static bool pack_users_files(const Settings *settings, Vault *vault, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = packing_arguments(settings);
    g_strv_builder_add_many(arguments, "--dereference", "--exclude=.#*", "--files-from=/dev/null",
                            NULL);
    for (const char *const *entry = home_entries; *entry; entry++) {
        g_autofree char *path = settings_home_path(settings, *entry);
        if (!text_is(*entry, "state") && g_file_test(path, G_FILE_TEST_EXISTS))
            g_strv_builder_add(arguments, *entry);
    }
    return pack(arguments, -1, vault, error);
}

/* And not here, where the model can make them. */
static bool pack_state(const Settings *settings, Vault *vault, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = packing_arguments(settings);
    g_strv_builder_add(arguments, "--anchored");
    for (const char *const *name = left_out; *name; name++) {
        g_autofree char *option = g_strconcat("--exclude=state/./", *name, NULL);
        g_strv_builder_add(arguments, option);
    }
    g_strv_builder_add(arguments, "state/."); /* The folder itself may be a link. */
    return pack(arguments, -1, vault, error);
}

static bool pack_database(const Settings *settings, Fd snapshot, Vault *vault, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = packing_arguments(settings);
    g_strv_builder_add_many(arguments, "--dereference", "--directory=/proc/self/fd",
                            "--transform=s,3," SNAPSHOT ",", "3", NULL);
    return pack(arguments, snapshot, vault, error);
}

bool home_archive_pack(const Home *home, Vault *vault, GError **error)
{
    const Settings *settings = home->settings;
    g_autofree char *path = settings_home_path(settings, SNAPSHOT);
    g_auto(Fd) lock = lock_in_state(settings, "workspace.lock", 5 * MINUTE_MS, error);
    g_auto(Fd) snapshot =
        lock >= 0 && db_verify(home->db, error) ? snapshot_take_unnamed(home->db, path, error) : -1;
    return snapshot >= 0 && pack_users_files(settings, vault, error) &&
           pack_state(settings, vault, error) && pack_database(settings, snapshot, vault, error) &&
           vault_write(vault, "", 0, error);
}

/* False when tar wants no more. */
static bool feed(const Process *tar, GBytes *chunk)
{
    size_t left = 0;
    const char *bytes = g_bytes_get_data(chunk, &left);
    while (left > 0 && await_tar(tar, tar->input, POLLOUT)) {
        ssize_t count = write(tar->input, bytes, left);
        if (count < 0 && errno != EAGAIN)
            return false;
        bytes += MAX(count, 0);
        left -= (size_t)MAX(count, 0);
    }
    return left == 0;
}

bool home_archive_unpack(Vault *vault, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "tar", "--extract", "--file=-", "--ignore-zeros",
                            "--no-same-owner", "--preserve-permissions", "--warning=no-timestamp",
                            "--no-unquote", "--directory", folder, NULL);
    g_autoptr(Process) tar = start_tar(arguments, -1, error);
    if (!tar)
        return false;
    for (bool has_more = true; has_more;) {
        g_autoptr(GBytes) chunk = vault_read(vault, error);
        if (!chunk)
            return false;
        has_more = g_bytes_get_size(chunk) > 0 && feed(tar, chunk);
    }
    fd_close(&tar->input);
    g_autofree char *snapshot = g_build_filename(folder, SNAPSHOT, NULL);
    g_autofree char *database = g_build_filename(folder, DATABASE, NULL);
    return finish_tar(tar, error) &&
           (rename(snapshot, database) == 0 || fail_errno(error, "it holds no database"));
}
