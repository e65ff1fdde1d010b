#include "workspace/checkpoint.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stream.h"
#include "base/text.h"
#include "store/variables.h"
#include "workspace/ledger.h"

#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

#define LOCK_WAIT_MS (5 * MINUTE_MS)

struct Checkpoint {
    Ledger *ledger;
    int64_t id;
    Fd ended;
    GThread *pulse;
};

/* After a kill, the last beat tells what the call did from what the owner did later. */
static void *beat(void *data)
{
    const Checkpoint *checkpoint = data;
    do
        ledger_show_life(checkpoint->ledger);
    while (!stream_wait(checkpoint->ended, POLLIN, clock_deadline(LEDGER_PULSE_MS)));
    return NULL;
}

Checkpoint *checkpoint_begin(Db *db, const Settings *settings, int64_t turn_id, int64_t call_id,
                             const char *file, GError **error)
{
    g_auto(Fd) ended = eventfd(0, EFD_CLOEXEC);
    if (ended < 0) {
        fail_errno(error, "cannot take a checkpoint");
        return NULL;
    }
    g_autoptr(Ledger) ledger = ledger_open(db, settings, LOCK_WAIT_MS, error);
    int64_t id = ledger ? ledger_open_checkpoint(ledger, turn_id, call_id, file, error) : 0;
    if (!id) {
        g_prefix_error(error, "cannot take a checkpoint: ");
        return NULL;
    }
    ledger_show_life(ledger);
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    *checkpoint = (Checkpoint){g_steal_pointer(&ledger), id, g_steal_fd(&ended)};
    checkpoint->pulse = g_thread_new("pulse", beat, checkpoint);
    return checkpoint;
}

static char *count_changes(Db *db, int64_t id)
{
    static const char *const verbs[] = {"created", "changed", "deleted"};
    guint files[G_N_ELEMENTS(verbs)] = {0}, folders[G_N_ELEMENTS(verbs)] = {0};
    g_autoptr(GPtrArray) changes = changes_of_checkpoint(db, id);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        bool is_folder = S_ISDIR(change->new_mode ? change->new_mode : change->old_mode);
        (is_folder ? folders : files)[!change->old_mode ? 0 : change->new_mode ? 1 : 2]++;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        guint count = files[i] ? files[i] : folders[i];
        if (count)
            g_string_append_printf(text, "%s%u %s%s %s", text->len ? ", " : "", count,
                                   files[i] ? "file" : "folder", count == 1 ? "" : "s", verbs[i]);
    }
    return text_take(&text);
}

char *checkpoint_end(Checkpoint *checkpoint, GError **error)
{
    eventfd_write(checkpoint->ended, 1);
    g_thread_join(checkpoint->pulse);
    fd_close(&checkpoint->ended);
    g_autoptr(Ledger) ledger = checkpoint->ledger;
    int64_t id = checkpoint->id;
    g_free(checkpoint);
    return ledger_update(ledger, id, error) ? count_changes(ledger->db, id) : NULL;
}

/* Without this, a file that the owner deleted or rewrote would keep its old copy for ever. */
static bool refresh_known_files(Ledger *ledger, GError **error)
{
    g_autoptr(GList) paths = g_hash_table_get_keys(ledger->entries);
    for (const GList *path = paths; path; path = path->next)
        ledger_look_at(ledger, path->data);
    return !paths || ledger_update(ledger, 0, error);
}

static bool prune(Db *db, const Settings *settings, int64_t before, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_open(db, settings, 0, error);
    if (!ledger || !refresh_known_files(ledger, error))
        return false;
    checkpoint_rows_remove_before(db, before);
    g_autofree char *ids = checkpoint_blobs_in_use(db);
    if (!db_check(db, error))
        return false;
    g_autofree char *hash = text_hash(ids, strlen(ids));
    g_autofree char *packed = variable_text(db, VARIABLE_PACKED);
    if (!text_is(hash, packed) && !blobs_keep_only(ledger->blobs, ids, error))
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
