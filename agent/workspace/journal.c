#include "workspace/journal.h"

#include "base/lock.h"
#include "base/text.h"
#include "workspace/content.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define SCRATCH "journal"    /* In the folder of stages. */
#define MAX_SINGLE_SYNCS 200 /* For more files, syncing the whole disk once is quicker. */

/* The folder that holds a path, writable for the moment even if its mode says otherwise. */
typedef struct {
    Fd fd;
    const char *name;
    mode_t locked_mode;
} Parent;

static Parent parent_open(Fd root, const char *path, bool makes, GError **error)
{
    Parent parent = {0};
    parent.fd = workspace_open_parent(root, path, makes, &parent.name, error);
    mode_t mode = content_status(parent.fd, ".").st_mode;
    if (mode && !(mode & S_IWUSR) && fchmod(parent.fd, (mode | S_IWUSR) & ALLPERMS) == 0)
        parent.locked_mode = mode;
    return parent;
}

static void parent_close(Parent *parent)
{
    if (parent->locked_mode)
        fchmod(parent->fd, parent->locked_mode & ALLPERMS);
    fd_close(&parent->fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parent, parent_close)

static bool check_unedited(const Change *change, const struct stat *present, GError **error)
{
    g_autofree char *stamp = content_stamp(present);
    return !present->st_mode || text_is(stamp, change->old_stamp) ||
           fail(error, "%s was changed meanwhile", change->path);
}

/* A rename replaces anything else in one step. */
static bool remove_old(const Journal *journal, const Change *change, GError **error)
{
    bool is_folder = S_ISDIR(change->old_mode);
    if (!change->old_mode || (change->new_mode && is_folder == S_ISDIR(change->new_mode)))
        return true;
    g_auto(Parent) parent = parent_open(journal->root, change->path, false, NULL);
    struct stat present = content_status(parent.fd, parent.name);
    if (!present.st_mode || is_folder != S_ISDIR(present.st_mode))
        return true;
    return (is_folder || check_unedited(change, &present, error)) &&
           (unlinkat(parent.fd, parent.name, is_folder ? AT_REMOVEDIR : 0) == 0 ||
            fail_errno(error, "cannot remove %s", change->path));
}

static bool put_folder(const Parent *parent, const Change *change, GError **error)
{
    if (mkdirat(parent->fd, parent->name, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(error, "cannot create %s", change->path);
    g_auto(Fd) folder = workspace_open(parent->fd, parent->name, O_PATH | O_DIRECTORY, error);
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", folder);
    return folder >= 0 && (chmod(handle, (mode_t)change->new_mode & ALLPERMS) == 0 ||
                           fail_errno(error, "cannot change the mode of %s", change->path));
}

/* For a workspace that is a link to another disk. */
static bool copy_over(const Parent *source, const Parent *parent, GError **error)
{
    g_auto(Content) content = content_in(source->fd, source->name);
    if (!content.bytes)
        content.bytes = workspace_read(source->fd, source->name, SIZE_MAX, error);
    bool is_copied = content.bytes && workspace_put(parent->fd, parent->name, content.bytes,
                                                    (mode_t)content.mode, true, error);
    if (is_copied) {
        content_set_time(parent->fd, parent->name, content.time);
        unlinkat(source->fd, source->name, 0);
    }
    return is_copied;
}

static bool put_new(const Journal *journal, const Change *change, GError **error)
{
    if (!change->new_mode)
        return true;
    g_auto(Parent) parent = parent_open(journal->root, change->path, true, error);
    if (parent.fd < 0)
        return false;
    if (S_ISDIR(change->new_mode))
        return put_folder(&parent, change, error);
    g_auto(Parent) source = parent_open(journal->stages, change->source, false, NULL);
    if (!content_status(source.fd, source.name).st_mode)
        return true; /* It was moved before a kill. */
    struct stat present = content_status(parent.fd, parent.name);
    if (!check_unedited(change, &present, error))
        return false;
    if (renameat(source.fd, source.name, parent.fd, parent.name) == 0)
        return true;
    return errno == EXDEV ? copy_over(&source, &parent, error)
                          : fail_errno(error, "cannot write %s", change->path);
}

/* Last, since each entry that arrives in a folder sets its time. */
static void date_new_folders(const Journal *journal, const GPtrArray *changes)
{
    ARRAY_EACH (const Change, change, changes) {
        if (change->problem || !S_ISDIR(change->new_mode) || S_ISDIR(change->old_mode))
            continue;
        const char *name = NULL;
        g_auto(Fd) parent = workspace_open_parent(journal->root, change->path, false, &name, NULL);
        content_set_time(parent, name, change->new_time);
    }
}

static void sync_folders(const Journal *journal, const GPtrArray *changes)
{
    if (changes->len > MAX_SINGLE_SYNCS) {
        syncfs(journal->root);
        return;
    }
    ARRAY_EACH (const Change, change, changes) {
        const char *name = NULL;
        g_auto(Fd) folder = workspace_open_parent(journal->root, change->path, false, &name, NULL);
        if (folder >= 0)
            fsync(folder);
    }
}

/* Safe to repeat. */
static bool carry_out(Journal *journal, const GPtrArray *changes, GError **error)
{
    guint count = changes->len;
    for (guint i = 0; i < 2 * count; i++) {
        bool removes = i < count; /* Deepest first, and then from the top down. */
        Change *change = changes->pdata[removes ? count - 1 - i : i - count];
        g_autoptr(GError) problem = NULL;
        if (change->problem || (removes ? remove_old : put_new)(journal, change, &problem))
            continue;
        if (g_str_has_suffix(problem->message, g_strerror(ENOSPC)) ||
            g_str_has_suffix(problem->message, g_strerror(EDQUOT)))
            return fail(error, "the disk is full; the rest will be done once there is room");
        change->problem = g_strdup(problem->message);
    }
    date_new_folders(journal, changes);
    sync_folders(journal, changes);
    g_autoptr(Transaction) transaction = db_begin(journal->db);
    pending_changes_clear(journal->db);
    return db_commit(transaction, error);
}

Journal *journal_open(Db *db, const Settings *settings, int64_t wait_ms, GError **error)
{
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){db, workspace_open_root(settings, error), -1, -1, blobs_new(settings)};
    g_autofree char *stages = settings_state_path(settings, STAGES_FOLDER);
    g_autofree char *scratch = g_build_filename(stages, SCRATCH, NULL);
    if (journal->root < 0 ||
        (journal->lock = lock_in_state(settings, "workspace.lock", wait_ms, error)) < 0 ||
        !file_make_folder(stages, error))
        return NULL;
    journal->stages = open(stages, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GPtrArray) pending = pending_changes(db);
    bool is_open = db_check(db, error) &&
                   (pending->len == 0 || carry_out(journal, pending, error)) &&
                   file_remove_tree(scratch, error);
    return is_open ? g_steal_pointer(&journal) : NULL;
}

void journal_close(Journal *journal)
{
    blobs_free(journal->blobs);
    if (journal->prepared)
        unlinkat(journal->stages, SCRATCH, AT_REMOVEDIR);
    fd_close(&journal->root);
    fd_close(&journal->stages);
    fd_close(&journal->lock);
    g_free(journal);
}

bool journal_prepare(Journal *journal, Change *change, GBytes *bytes, GError **error)
{
    change->source = g_strdup_printf(SCRATCH "/%u", ++journal->prepared);
    if (!workspace_put(journal->stages, change->source, bytes, (mode_t)change->new_mode, false,
                       error))
        return false;
    content_set_time(journal->stages, change->source, change->new_time);
    return true;
}

static bool sync_sources(const Journal *journal, const GPtrArray *changes, GError **error)
{
    if (changes->len > MAX_SINGLE_SYNCS)
        return syncfs(journal->stages) == 0 || fail_errno(error, "cannot write the new files");
    ARRAY_EACH (const Change, change, changes) {
        if (!S_ISREG(change->new_mode))
            continue;
        g_auto(Fd) file = workspace_open(journal->stages, change->source, O_RDONLY, error);
        if (file < 0 || (fsync(file) != 0 && !fail_errno(error, "cannot write %s", change->path)))
            return false;
    }
    return true;
}

Transaction *journal_begin(Journal *journal, const GPtrArray *changes, GError **error)
{
    if (!sync_sources(journal, changes, error) || !blobs_flush(journal->blobs, error))
        return NULL;
    Transaction *transaction = db_begin(journal->db);
    pending_changes_add(journal->db, changes);
    return transaction;
}

bool journal_finish(Journal *journal, Transaction *transaction, const GPtrArray *changes,
                    GError **error)
{
    bool is_committed = db_commit(transaction, error);
    transaction_end(transaction);
    return is_committed && carry_out(journal, changes, error);
}
