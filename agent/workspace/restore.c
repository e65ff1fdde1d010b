#include "workspace/restore.h"

#include "base/clock.h"
#include "base/text.h"
#include "workspace/content.h"
#include "workspace/journal.h"
#include "workspace/merge.h"
#include "workspace/originals.h"

#include <fcntl.h>
#include <string.h>

#define LOCK_WAIT_MS (10 * SECOND_MS)
#define MAX_NAMES_SHOWN 10

typedef enum {
    RESTORED,
    MERGED,
    UNLINKED,
    REMOVED,
    DESTROYED,
    IN_USE,
    EDITED, /* From here on, the change is left for another try. */
    UNKEPT,
    FAILED,
    OUTCOME_COUNT,
} Outcome;

static const char *const outcome_labels[OUTCOME_COUNT] = {
    "Restored",
    "Restored, keeping later edits",
    "Restored, but no longer a hard link",
    "Removed",
    "Removed for good, because too large to keep",
    "Kept, because other files are in it",
    "Left alone, because changed since",
    "Left alone, because too large to have been kept",
    "Could not be put back"};

typedef struct {
    Journal *journal;
    Direction direction;
    GTree *outcomes; /* Path to Outcome. A later success hides no earlier failure. */
    char *failure;   /* The first. */
    bool has_left_any;
    GHashTable *removed;           /* Paths. */
    GHashTable *used_repositories; /* Their ".git" folders. */
} Restore;

static void restore_clear(Restore *restore)
{
    g_clear_pointer(&restore->journal, journal_close);
    g_tree_unref(restore->outcomes);
    g_free(restore->failure);
    g_hash_table_unref(restore->removed);
    g_hash_table_unref(restore->used_repositories);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restore, restore_clear)

static void record(Restore *restore, const char *path, Outcome outcome)
{
    if (outcome >= EDITED || GPOINTER_TO_UINT(g_tree_lookup(restore->outcomes, path)) < EDITED)
        g_tree_replace(restore->outcomes, g_strdup(path), GUINT_TO_POINTER(outcome));
    restore->has_left_any |= outcome >= EDITED;
}

static void record_failure(Restore *restore, const char *path, const char *cause)
{
    record(restore, path, FAILED);
    if (!restore->failure)
        restore->failure = g_strdup(cause);
}

static bool holds(const Content *present, int64_t mode, const char *content)
{
    return present->mode == mode && text_is(present->id, content);
}

/* The ".git" folder that a path is or lies in, or NULL. */
static char *repository_of(const char *path)
{
    g_autofree char *framed = g_strconcat("/", path, "/", NULL);
    const char *found = strstr(framed, "/.git/");
    return found ? g_strndup(path, (size_t)(found - framed) + strlen(".git")) : NULL;
}

/* A later commit needs the objects of earlier ones, so a repository goes back whole or not. */
static void find_used_repositories(Restore *restore, const GPtrArray *wanted)
{
    ARRAY_EACH (const Change, change, wanted) {
        g_autofree char *repository = repository_of(change->path);
        if (!repository)
            continue;
        g_auto(Content) present = content_at(restore->journal->root, change->path);
        if (!holds(&present, change->old_mode, change->old_content) &&
            !holds(&present, change->new_mode, change->new_content))
            g_hash_table_add(restore->used_repositories, g_steal_pointer(&repository));
    }
}

static bool will_be_empty(const Restore *restore, const char *path)
{
    g_auto(Fd) folder = workspace_open(restore->journal->root, path, O_RDONLY | O_DIRECTORY, NULL);
    g_auto(GStrv) names = workspace_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *inside = g_build_filename(path, *name, NULL);
        if (!g_hash_table_contains(restore->removed, inside))
            return false;
    }
    return true;
}

static GBytes *merge(const Restore *restore, const Change *wanted, const Content *present)
{
    /* Someone has made the file again after the turn deleted it. */
    bool is_remade = !wanted->old_mode && restore->direction == RESTORE_UNDO;
    if (!S_ISREG(present->mode) || !present->bytes || is_remade ||
        (wanted->old_mode && !S_ISREG(wanted->old_mode)) ||
        (wanted->new_mode && !S_ISREG(wanted->new_mode)) ||
        content_is_unkept(wanted->old_content) || content_is_unkept(wanted->new_content))
        return NULL;
    g_autoptr(GBytes) base = blobs_read(restore->journal->blobs, wanted->old_content, NULL);
    g_autoptr(GBytes) target = blobs_read(restore->journal->blobs, wanted->new_content, NULL);
    GBytes *merged = base && target ? merge_edit(base, target, present->bytes) : NULL;
    /* Removing a file is not done if none of it would go. */
    if (merged && !wanted->new_mode && g_bytes_equal(merged, present->bytes))
        g_clear_pointer(&merged, g_bytes_unref);
    return merged;
}

/* What can be done about a change. For MERGED, *bytes then holds the new file. */
static Outcome judge(const Restore *restore, Change *change, const Content *present, GBytes **bytes)
{
    if (S_ISDIR(present->mode) && S_ISDIR(change->old_mode)) {
        if (!S_ISDIR(change->new_mode) && !will_be_empty(restore, change->path))
            return change->new_mode || restore->has_left_any ? EDITED : IN_USE;
    } else if (!holds(present, change->old_mode, change->old_content)) {
        *bytes = merge(restore, change, present);
        if (!change->new_mode || present->mode != change->old_mode)
            change->new_mode = present->mode;
        change->new_time = 0;
        return *bytes ? MERGED : EDITED;
    }
    return change->new_mode ? RESTORED : REMOVED;
}

/* Gives a file that is to come back its source, or else sets *bytes. */
static Outcome find_file(Restore *restore, Change *change, GBytes **bytes)
{
    bool is_altered = false;
    if (change->source)
        return MERGED; /* By follow_move(). */
    if (originals_take(restore->journal, change, &is_altered))
        return RESTORED;
    if (content_is_unkept(change->new_content))
        return UNKEPT;
    g_autoptr(GError) problem = NULL;
    *bytes = blobs_read(restore->journal->blobs, change->new_content, &problem);
    if (!*bytes)
        record_failure(restore, change->path, problem->message);
    return !*bytes ? FAILED : is_altered ? UNLINKED : RESTORED;
}

/* Sorts a wanted change into those that are settled by this try, and those that it must make. */
static bool consider(Restore *restore, Change *change, GPtrArray *settled, GPtrArray *steps,
                     GError **error)
{
    g_autofree char *repository = repository_of(change->path);
    if (repository && g_hash_table_contains(restore->used_repositories, repository)) {
        record(restore, repository, EDITED);
        return true;
    }
    g_auto(Content) present = content_at(restore->journal->root, change->path);
    if (holds(&present, change->new_mode, change->new_content)) {
        g_ptr_array_add(settled, change);
        return true;
    }
    g_autoptr(GBytes) bytes = NULL;
    Outcome outcome = change->problem ? EDITED : judge(restore, change, &present, &bytes);
    if (outcome == RESTORED && !S_ISDIR(change->new_mode))
        outcome = find_file(restore, change, &bytes);
    if (outcome == REMOVED)
        g_hash_table_add(restore->removed, g_strdup(change->path));
    if (outcome < IN_USE && outcome != MERGED && !originals_keep(restore->journal, change) &&
        outcome == REMOVED && content_is_unkept(change->old_content))
        outcome = DESTROYED;
    record(restore, change->path, outcome);
    if (outcome <= IN_USE)
        g_ptr_array_add(settled, change);
    if (outcome >= IN_USE)
        return true;
    change->old_mode = present.mode;
    change->old_stamp = g_steal_pointer(&present.stamp);
    g_ptr_array_add(steps, change);
    return !bytes || journal_prepare(restore->journal, change, bytes, error);
}

static bool is_free(Fd root, const char *path)
{
    g_autoptr(GError) problem = NULL;
    g_auto(Fd) taken = workspace_open(root, path, O_PATH, &problem);
    return workspace_is_missing(problem);
}

/* A file that was moved goes back with its later edits, or stays where it is. Judged apart, its two
 * names could end up as two files, or as none. */
static bool follow_move(Journal *journal, Change *leaving, Change *arriving, GError **error)
{
    g_auto(Content) file = content_at(journal->root, leaving->path);
    g_auto(Content) place = content_at(journal->root, arriving->path);
    bool is_edited = !holds(&file, leaving->old_mode, leaving->old_content);
    if (!S_ISREG(file.mode) || holds(&place, arriving->new_mode, arriving->new_content) ||
        (!is_edited && !place.mode))
        return true;
    g_autofree char *from = repository_of(leaving->path), *to = repository_of(arriving->path);
    if (!file.bytes || from || to || !is_free(journal->root, arriving->path)) {
        leaving->problem = g_strdup("it cannot move back");
        arriving->problem = g_strdup(leaving->problem);
        return true;
    }
    leaving->old_mode = arriving->new_mode = file.mode;
    text_replace(&leaving->old_content, file.id);
    arriving->new_time = file.time;
    return journal_prepare(journal, arriving, file.bytes, error);
}

static bool follow_moves(Journal *journal, const GPtrArray *wanted, GError **error)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < wanted->len; i++)
        g_hash_table_insert(by_path, ((Change *)wanted->pdata[i])->path, wanted->pdata[i]);
    changes_find_moves(wanted);
    g_autoptr(GBytes) nothing = g_bytes_new("", 0);
    g_autofree char *empty =
        blob_id(nothing); /* Two empty files have nothing to do with each other. */
    ARRAY_EACH (Change, change, wanted)
        if (change->moved_to && !text_is(change->old_content, empty) &&
            !follow_move(journal, change, g_hash_table_lookup(by_path, change->moved_to), error))
            return false;
    return true;
}

static bool restore_checkpoint(Restore *restore, int64_t id, GError **error)
{
    Journal *journal = restore->journal;
    bool undoes = restore->direction == RESTORE_UNDO;
    g_autoptr(GPtrArray) wanted =
        undoes ? changes_to_undo(journal->db, id) : changes_to_redo(journal->db, id);
    g_autoptr(GPtrArray) settled = g_ptr_array_new(), steps = g_ptr_array_new();
    g_hash_table_remove_all(restore->removed);
    find_used_repositories(restore, wanted);
    if (!follow_moves(journal, wanted, error))
        return false;
    for (guint i = wanted->len; i-- > 0;) /* What is in a folder decides whether that can go. */
        if (!consider(restore, wanted->pdata[i], settled, steps, error))
            return false;
    if (settled->len == 0)
        return true;
    changes_sort(steps);
    Transaction *transaction = journal_begin(journal, steps, error);
    if (!transaction)
        return false;
    for (guint i = 0; i < settled->len; i++)
        change_mark_undone(journal->db, id, settled->pdata[i], undoes);
    if (!journal_finish(journal, transaction, steps, error))
        return false;
    ARRAY_EACH (const Change, step, steps) {
        if (step->problem) {
            record_failure(restore, step->path, step->problem);
            change_mark_undone(journal->db, id, step, !undoes);
        }
    }
    return true;
}

static void append_shown(GString *report, const char *text)
{
    g_autofree char *line = text_one_line(text, 120);
    text_append_escaped(report, "%s", line);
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
        append_shown(report, restore->failure);
    }
    if (count > 0)
        g_string_append_c(report, '\n');
}

static int compare_paths(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

bool restore_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                  GString *report, GError **error)
{
    g_autoptr(GArray) ids = checkpoints_of_turn(db, turn_id);
    if (ids->len == 0)
        return db_check(db, error);
    g_auto(Restore) restore = {
        journal_open(db, settings, LOCK_WAIT_MS, error), direction,
        g_tree_new_full(compare_paths, NULL, g_free, NULL),
        .removed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .used_repositories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!restore.journal)
        return false;
    for (guint i = 0; i < ids->len; i++) {
        guint index = direction == RESTORE_UNDO ? ids->len - 1 - i : i;
        if (!restore_checkpoint(&restore, g_array_index(ids, int64_t, index), error))
            return false;
    }
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        report_outcome(&restore, outcome, report);
    return db_check(db, error);
}
