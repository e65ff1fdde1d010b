/* `cronclaw backup` and `cronclaw restore`. */
#include "base/file.h"
#include "base/run_lock.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/backup/home_archive.h"
#include "store/messages.h"
#include "store/restore.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MIN_PASSPHRASE_CHARACTERS 8
#define STAGING ".restoring"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static char *ask_passphrase(bool is_new, GError **error)
{
    g_autofree char *passphrase = ask_line("Passphrase: ", true);
    if (!passphrase || (is_new && g_utf8_strlen(passphrase, -1) < MIN_PASSPHRASE_CHARACTERS)) {
        fail_as(error, ERROR_USAGE, "expected a passphrase of at least %d characters",
                MIN_PASSPHRASE_CHARACTERS);
        return NULL;
    }
    g_autofree char *again =
        is_new && isatty(STDIN_FILENO) ? ask_line("Once more: ", true) : g_strdup(passphrase);
    if (text_is(passphrase, again))
        return g_steal_pointer(&passphrase);
    fail_as(error, ERROR_USAGE, "the two passphrases differ");
    return NULL;
}

static bool is_within(const char *folder, const char *outer)
{
    g_autofree char *real = realpath(folder, NULL), *real_outer = realpath(outer, NULL);
    return real && real_outer && file_is_within(real, real_outer);
}

/* Or a mistyped CRONCLAW_HOME would put an empty backup in the place of a good one. */
static bool check_set_up(GError **error)
{
    g_autofree char *home = settings_find_home();
    g_autofree char *path = g_build_filename(home, ".env", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail_as(error, ERROR_USAGE, "%s has no .env, so there is nothing to back up", home);
}

static bool check_destination(const Settings *settings, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    for (const char *const *entry = home_entries; *entry; entry++) {
        g_autofree char *packed = settings_home_path(settings, *entry);
        if (is_within(folder, packed))
            return fail_as(error, ERROR_USAGE, "%s would hold itself; put it outside %s", path,
                           packed);
    }
    bool is_free = !g_file_test(path, G_FILE_TEST_EXISTS) ||
                   (g_file_test(path, G_FILE_TEST_IS_REGULAR) && vault_is_at(path));
    return is_free || fail_as(error, ERROR_USAGE, "%s exists, and is not a backup", path);
}

static bool write_backup(const Home *home, const char *path, const char *passphrase, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "wbxe");
    if (!file)
        return fail_errno(error, "cannot create %s", path);
    g_autoptr(Vault) vault = vault_create(file, passphrase, error);
    return vault && home_archive_pack(home, vault, error) &&
           ((fflush(file) == 0 && fsync(fileno(file)) == 0) ||
            fail_errno(error, "cannot write it"));
}

static bool run_backup(Home *home, char **arguments, GError **error)
{
    const char *path = *arguments;
    if (!check_set_up(error) || !home_open_as_is(home, error) ||
        !check_destination(home->settings, path, error))
        return false;
    g_autofree char *passphrase = ask_passphrase(true, error);
    if (passphrase)
        run_lock_stop_staying(home->settings);
    g_auto(Fd) lock =
        passphrase ? run_lock_await(home->settings, cli_say_waiting, NULL, error) : -1;
    if (lock < 0)
        return false;
    /* An earlier backup of that name stands until this one is whole. */
    g_autofree char *partial = g_strconcat(path, ".partial", NULL);
    unlink(partial);
    if (!write_backup(home, partial, passphrase, error) ||
        !(rename(partial, path) == 0 || fail_errno(error, "cannot rename %s", partial))) {
        unlink(partial);
        g_prefix_error(error, "%s was not written: ", path);
        return false;
    }
    printf("Saved %s. With its passphrase, it gives full use of your chats and your keys.\n", path);
    return true;
}

/* What shows that a home is in use, or NULL. `status` leaves an empty store in a new one. */
static const char *sign_of_use(const char *home)
{
    static const char *const signs[] = {".env", "state/session"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *path = g_build_filename(home, signs[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return signs[i];
    }
    g_autofree char *state = g_build_filename(home, "state", NULL);
    g_autofree char *store = g_build_filename(state, DB_FILE, NULL);
    if (!g_file_test(store, G_FILE_TEST_EXISTS))
        return NULL;
    g_autoptr(Db) db = db_open(state, NULL);
    return db && !messages_exist(db) && db_check(db, NULL) ? NULL : "state/" DB_FILE;
}

static bool check_unused(const char *home, GError **error)
{
    const char *sign = sign_of_use(home);
    return !sign || fail(error,
                         "%s is in use: it has %s. Move its .env and state away, or set "
                         "CRONCLAW_HOME to another folder",
                         home, sign);
}

static bool unpack(const char *path, const char *passphrase, const char *staging, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "rbe");
    if (!file)
        return fail_errno(error, "cannot read it");
    g_autoptr(Vault) vault = vault_open(file, passphrase, error);
    if (!vault || !file_remove_tree(staging, error) || !file_make_folder(staging, error) ||
        !home_archive_unpack(vault, staging, error))
        return false;
    g_autofree char *state = g_build_filename(staging, "state", NULL);
    g_autoptr(Db) db = db_open(state, error);
    return db && restore_mark(db, error);
}

/* A checkout comes with a soul and contacts, which someone may have edited. */
static bool move_in(const char *staging, const char *home, GError **error)
{
    g_autofree char *aside = g_build_filename(home, ".before-restore-XXXXXX", NULL);
    if (!g_mkdtemp(aside))
        return fail_errno(error, "cannot create %s", aside);
    for (const char *const *entry = home_entries; *entry; entry++) {
        g_autofree char *from = g_build_filename(staging, *entry, NULL);
        g_autofree char *to = g_build_filename(home, *entry, NULL);
        g_autofree char *kept = g_build_filename(aside, *entry, NULL);
        if (g_file_test(from, G_FILE_TEST_EXISTS) &&
            ((rename(to, kept) != 0 && errno != ENOENT) || rename(from, to) != 0))
            return fail_errno(error, "cannot replace %s", to);
    }
    if (rmdir(aside) != 0)
        printf("What it replaced is in %s.\n", aside);
    return true;
}

static bool run_restore(G_GNUC_UNUSED Home *unopened, char **arguments, GError **error)
{
    const char *path = *arguments;
    g_autofree char *home = settings_find_home();
    if (!check_unused(home, error))
        return false;
    if (access(path, R_OK) != 0)
        return fail_errno(error, "cannot read %s", path);
    g_autofree char *passphrase = ask_passphrase(false, error);
    if (!passphrase)
        return false;
    g_autofree char *staging = g_build_filename(home, STAGING, NULL);
    bool is_restored = unpack(path, passphrase, staging, error) && move_in(staging, home, error);
    file_remove_tree(staging, NULL);
    if (!is_restored) {
        g_prefix_error(error, "cannot restore %s: ", path);
        return false;
    }
    printf("Restored %s.\nStop the old copy for good, since two would take each other's messages."
           "\nThen run `cronclaw cron install` and `cronclaw doctor`.\n",
           home);
    return true;
}

const CliCommand backup_cli = {"backup",
                               "FILE",
                               "Save the whole home in one encrypted file",
                               run_backup,
                               .min_arguments = 1,
                               .max_arguments = 1};
const CliCommand restore_cli = {"restore",
                                "FILE",
                                "Unpack a backup into a home that is not in use",
                                run_restore,
                                .min_arguments = 1,
                                .max_arguments = 1};
