#include "workspace/restore.h"

#include "base/text.h"
#include "workspace/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LOCK_WAIT_MS 500
#define MAX_NAMES_SHOWN 10
#define MAX_SINGLE_SYNCS 200 /* For more files, syncing the whole disk once is quicker. */

typedef enum {
    RESTORED,
    REMOVED,
    EDITED,
    UNKEPT,
    FAILED,
    OUTCOME_COUNT,
} Outcome;

static const char *const outcome_labels[OUTCOME_COUNT] = {
    "Restored", "Removed", "Left alone, because changed since",
    "Left alone, because too large or not a readable file", "Could not be put back"};

typedef struct {
    Ledger *ledger;
    GTree *outcomes; /* Path to Outcome. The earliest call, undone last, has the last word. */
    GError *failure; /* The first. */
    bool syncs_each;
} Restore;

static void restore_clear(Restore *restore)
{
    g_clear_pointer(&restore->ledger, ledger_close);
    g_tree_unref(restore->outcomes);
    g_clear_error(&restore->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restore, restore_clear)

static void note(const Restore *restore, const char *path, Outcome outcome)
{
    g_tree_replace(restore->outcomes, g_strdup(path), GUINT_TO_POINTER(outcome));
}

static bool is_present(const Change *change, int64_t mode, const char *content)
{
    return change->present_mode == mode && text_is(change->present_content, content);
}

/* The states between the passes of take_back(), in which a kill can leave a path. */
static bool is_half_undone(const Change *change)
{
    bool swaps_kind = S_ISDIR(change->old_mode) != S_ISDIR(change->new_mode);
    if (!change->present_mode)
        return swaps_kind;
    bool is_opened_up = change->present_mode != change->new_mode &&
                        change->present_mode == (change->new_mode | S_IRWXU);
    return S_ISDIR(change->present_mode) &&
           (is_opened_up || (swaps_kind && S_ISDIR(change->old_mode)));
}

static bool is_edited(const Change *change)
{
    return !is_half_undone(change) && !is_present(change, change->new_mode, change->new_content) &&
           !is_present(change, change->old_mode, change->old_content);
}

static bool is_unkept_file(int64_t mode, const char *content)
{
    return S_ISREG(mode) && ledger_is_unkept(content);
}

/* The ".git" folder that a path is or lies in, or NULL. */
static char *repository_of(const char *path)
{
    g_autofree char *framed = g_strconcat("/", path, "/", NULL);
    const char *found = strstr(framed, "/.git/");
    return found ? g_strndup(path, (size_t)(found - framed) + strlen(".git")) : NULL;
}

/* The changes that can be taken back without harm, in the same order. */
static GPtrArray *choose(const Restore *restore, const GPtrArray *changes)
{
    /* A later commit needs the objects of earlier ones, so a repository goes back whole or not. */
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        char *repository = is_edited(change) ? repository_of(change->path) : NULL;
        if (repository)
            g_hash_table_add(used, repository);
    }
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        Change *change = changes->pdata[i];
        g_autofree char *repository = repository_of(change->path);
        if (repository && g_hash_table_contains(used, repository))
            note(restore, repository, EDITED);
        else if (is_edited(change))
            note(restore, change->path, EDITED);
        else if (is_present(change, change->old_mode, change->old_content))
            continue;
        else if (is_unkept_file(change->new_mode, change->new_content) ||
                 (!S_ISDIR(change->old_mode) && ledger_is_unkept(change->old_content)))
            note(restore, change->path, UNKEPT);
        else
            g_ptr_array_add(chosen, change);
    }
    return chosen;
}

static bool set_folder_mode(const Ledger *ledger, const char *path, int64_t mode, GError **error)
{
    g_auto(Fd) folder = workspace_open(ledger->root, path, O_PATH | O_DIRECTORY, error);
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", folder);
    return folder >= 0 && (chmod(handle, (mode_t)mode & ALLPERMS) == 0 ||
                           fail_errno(error, "cannot change the mode of %s", path));
}

static bool open_up_folder(const Restore *restore, const Change *change, GError **error)
{
    int64_t mode = change->present_mode;
    return !S_ISDIR(mode) || (mode & S_IRWXU) == S_IRWXU ||
           set_folder_mode(restore->ledger, change->path, mode | S_IRWXU, error);
}

/* A rename replaces anything else in one step. */
static bool remove_new(const Restore *restore, const Change *change, GError **error)
{
    bool is_folder = S_ISDIR(change->present_mode);
    if (!change->present_mode || (change->old_mode && is_folder == S_ISDIR(change->old_mode)))
        return true;
    const char *name = NULL;
    g_auto(Fd) parent =
        workspace_open_parent(restore->ledger->root, change->path, false, &name, error);
    if (parent < 0)
        return false;
    if (unlinkat(parent, name, is_folder ? AT_REMOVEDIR : 0) == 0)
        note(restore, change->path, REMOVED);
    else if (errno == ENOTEMPTY)
        note(restore, change->path, EDITED);
    else
        return fail_errno(error, "cannot remove %s", change->path);
    return true;
}

static bool bring_back_old(const Restore *restore, const Change *change, GError **error)
{
    const Ledger *ledger = restore->ledger;
    if (!change->old_mode)
        return true;
    note(restore, change->path, RESTORED);
    if (S_ISDIR(change->old_mode)) {
        const char *name = NULL;
        g_autofree char *inside = g_strconcat(change->path, "/.", NULL);
        g_auto(Fd) folder = workspace_open_parent(ledger->root, inside, true, &name, error);
        return folder >= 0;
    }
    g_autoptr(GBytes) bytes = blobs_read(ledger->blobs, change->old_content, error);
    return bytes && workspace_put(ledger->root, change->path, bytes, (mode_t)change->old_mode,
                                  restore->syncs_each, error);
}

static bool close_folder(const Restore *restore, const Change *change, GError **error)
{
    return !S_ISDIR(change->old_mode) ||
           set_folder_mode(restore->ledger, change->path, change->old_mode, error);
}

static void take_back(Restore *restore, const GPtrArray *changes)
{
    static const struct {
        bool (*run)(const Restore *restore, const Change *change, GError **error);
        bool is_deepest_first;
    } passes[] = {{open_up_folder}, {remove_new, true}, {bring_back_old}, {close_folder, true}};

    restore->syncs_each = changes->len <= MAX_SINGLE_SYNCS;
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++) {
        for (guint i = 0; i < changes->len; i++) {
            const Change *change =
                changes->pdata[passes[pass].is_deepest_first ? changes->len - 1 - i : i];
            if (!passes[pass].run(restore, change, restore->failure ? NULL : &restore->failure))
                note(restore, change->path, FAILED);
        }
    }
    if (!restore->syncs_each)
        syncfs(restore->ledger->root);
}

static void append_shown(GString *report, const char *text)
{
    g_autofree char *line = text_one_line(text, 120);
    g_autofree char *markdown = text_as_markdown(line);
    g_string_append(report, markdown);
}

static bool has_outcome(const Restore *restore, const char *path, Outcome outcome)
{
    void *found = NULL;
    return g_tree_lookup_extended(restore->outcomes, path, NULL, &found) &&
           GPOINTER_TO_UINT(found) == outcome;
}

/* In a long report, a folder stands for what fared the same inside it. */
static bool is_worth_naming(const Restore *restore, const char *path, Outcome outcome)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return has_outcome(restore, path, outcome) &&
           (g_tree_nnodes(restore->outcomes) <= MAX_NAMES_SHOWN ||
            !has_outcome(restore, folder, outcome));
}

static void report_outcome(const Restore *restore, Outcome outcome, GString *report)
{
    guint count = 0;
    for (GTreeNode *node = g_tree_node_first(restore->outcomes); node;
         node = g_tree_node_next(node)) {
        if (!is_worth_naming(restore, g_tree_node_key(node), outcome) || ++count > MAX_NAMES_SHOWN)
            continue;
        if (count == 1)
            g_string_append_printf(report, "- %s: ", outcome_labels[outcome]);
        else
            g_string_append(report, ", ");
        append_shown(report, g_tree_node_key(node));
    }
    if (count > MAX_NAMES_SHOWN)
        g_string_append_printf(report, " and %u more", count - MAX_NAMES_SHOWN);
    if (count > 0 && outcome == FAILED) {
        g_string_append(report, "; ");
        append_shown(report, restore->failure->message);
    }
    if (count > 0)
        g_string_append_c(report, '\n');
}

static int compare_paths(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

/* Trying again can help after these, so the checkpoint stays. */
static bool is_out_of_space(const GError *failure)
{
    return failure && (g_str_has_suffix(failure->message, g_strerror(ENOSPC)) ||
                       g_str_has_suffix(failure->message, g_strerror(EDQUOT)));
}

/* A checkpoint's changes, with what is at each path now. */
static GPtrArray *present_changes(Ledger *ledger, int64_t id, GError **error)
{
    g_autoptr(GPtrArray) changes = changes_of_checkpoint(ledger->db, id);
    for (guint i = 0; i < changes->len; i++)
        ledger_look_at(ledger, ((const Change *)changes->pdata[i])->path);
    return ledger_update(ledger, 0, error) ? changes_of_checkpoint(ledger->db, id) : NULL;
}

bool restore_turn(Db *db, const Settings *settings, int64_t turn_id, GString *report,
                  GError **error)
{
    if (!checkpoint_row_latest(db, turn_id))
        return db_check(db, error);
    g_autoptr(GError) problem = NULL;
    g_auto(Restore) restore = {ledger_open(db, settings, LOCK_WAIT_MS, &problem),
                               g_tree_new_full(compare_paths, NULL, g_free, NULL)};
    if (error_is(problem, ERROR_BUSY))
        return fail_as(error, ERROR_BUSY,
                       "a command is still changing the workspace; /stop it first");
    if (problem)
        return fail(error, "%s", problem->message);

    for (int64_t id; (id = checkpoint_row_latest(db, turn_id));) {
        g_autoptr(GPtrArray) changes = present_changes(restore.ledger, id, error);
        if (!changes)
            return false;
        g_autoptr(GPtrArray) chosen = choose(&restore, changes);
        take_back(&restore, chosen);
        if (is_out_of_space(restore.failure))
            return fail(error, "the disk is full; make room and /undo again");
        checkpoint_row_mark_undone(db, id);
    }
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        report_outcome(&restore, outcome, report);
    return db_check(db, error);
}
