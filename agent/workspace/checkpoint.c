#include "workspace/checkpoint.h"

#include "base/log.h"
#include "base/text.h"
#include "store/variables.h"
#include "workspace/originals.h"
#include "workspace/receipt.h"

#include <string.h>

#define NEW_FILE_MODE (S_IFREG | 0600)
#define NEW_FOLDER_MODE (S_IFDIR | 0700)
/* A hash of the blobs that the last pruning kept; unset once more may have been added. */
#define VARIABLE_PACKED "checkpoints_packed"

char *checkpoint_apply(Journal *journal, int64_t turn_id, int64_t call_id, const GPtrArray *changes,
                       GError **error)
{
    if (changes->len == 0)
        return g_strdup("");
    g_autofree char *receipt = receipt_for(changes, journal->root, journal->stages);
    for (guint i = 0; i < changes->len; i++)
        originals_keep(journal, changes->pdata[i]);
    Transaction *transaction = journal_begin(journal, changes, error);
    if (!transaction)
        return NULL;
    changes_record(journal->db, turn_id, call_id, clock_now(), changes);
    variable_set_text(journal->db, VARIABLE_PACKED, NULL);
    if (!journal_finish(journal, transaction, changes, error))
        return NULL;
    ARRAY_EACH (const Change, change, changes) {
        if (change->problem) {
            fail(error, "%s%s", change->problem,
                 changes->len > 1 ? "; the other changes were made" : "");
            return NULL;
        }
    }
    return g_steal_pointer(&receipt);
}

static Change *add_change(GPtrArray *changes, const char *path, const Content *old,
                          int64_t new_mode, char *new_content)
{
    Change *change = g_new(Change, 1);
    *change = (Change){.path = g_strdup(path),
                       .old_mode = old->mode,
                       .new_mode = new_mode,
                       .old_content = g_strdup(old->id),
                       .old_time = old->time,
                       .old_stamp = g_strdup(old->stamp)};
    change->new_content = new_content;
    g_ptr_array_add(changes, change);
    return change;
}

char *checkpoint_write(Journal *journal, int64_t turn_id, int64_t call_id, const char *path,
                       GBytes *bytes, GError **error)
{
    g_autoptr(GPtrArray) changes = changes_new();
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
        g_auto(Content) present = content_at(journal->root, folder);
        if (!present.mode)
            add_change(changes, folder, &present, NEW_FOLDER_MODE, g_strdup(""));
    }
    g_auto(Content) old = content_at(journal->root, path);
    if (old.mode && !(S_ISREG(old.mode) && old.bytes)) {
        fail(error, "%s is not a file that /undo could bring back", path);
        return NULL;
    }
    if (old.bytes && g_bytes_equal(old.bytes, bytes))
        return g_strdup("");
    Change *change =
        add_change(changes, path, &old,
                   old.mode ? S_IFREG | (old.mode & ACCESSPERMS) : NEW_FILE_MODE, blob_id(bytes));
    bool is_ready = (!old.bytes || blobs_add(journal->blobs, old.bytes, error)) &&
                    blobs_add(journal->blobs, bytes, error) &&
                    journal_prepare(journal, change, bytes, error);
    return is_ready ? checkpoint_apply(journal, turn_id, call_id, changes, error) : NULL;
}

static bool prune(Db *db, const Settings *settings, int64_t before, GError **error)
{
    g_autoptr(Journal) journal = journal_open(db, settings, 0, error);
    if (!journal)
        return false;
    changes_remove_before(db, before);
    originals_prune(journal, before);
    g_autofree char *ids = changes_blobs_in_use(db);
    if (!db_check(db, error))
        return false;
    g_autofree char *hash = text_hash(ids, strlen(ids));
    g_autofree char *packed = variable_text(db, VARIABLE_PACKED);
    if (!text_is(hash, packed) && !blobs_keep_only(journal->blobs, ids, error))
        return false;
    variable_set_text(db, VARIABLE_PACKED, hash);
    return true;
}

void checkpoints_prune(Db *db, const Settings *settings, int64_t before)
{
    g_autoptr(GError) error = NULL;
    if (!prune(db, settings, before, &error) && !error_is(error, ERROR_BUSY))
        log_warn("cannot prune checkpoints: %s", error->message);
}
