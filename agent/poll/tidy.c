#include "poll/tidy.h"

#include "base/clock.h"
#include "base/file.h"
#include "channels/media.h"
#include "memory/tidy.h"
#include "store/inbox.h"
#include "store/retention.h"
#include "store/variables.h"
#include "workspace/checkpoint.h"

static void sweep(const Run *run, const char *folder_name, GHashTable *kept_names)
{
    g_autofree char *path = settings_state_path(run->settings, folder_name);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (!g_hash_table_contains(kept_names, name))
            file_remove_tree(file, NULL);
    }
}

/* A crash or a /stop leaves files that no row names. Under the write lock, no file is between its
 * making and its row. */
static void remove_leftovers(const Run *run)
{
    g_autoptr(Transaction) transaction = db_begin(run->db);
    g_auto(GStrv) in_use = retention_files_in_use(run->db);
    if (!db_check(run->db, NULL))
        return;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **file = in_use; *file; file++)
        g_hash_table_add(names, g_path_get_basename(*file));
    sweep(run, "outgoing", names);
    sweep(run, "media", names);
    db_commit(transaction, NULL);
}

void tidy_tend(Run *run)
{
    int64_t oldest_kept = run->now - run->settings->retention_days * DAY_MS;
    inbox_expire(run->db, run->now);
    /* A turn may have just asked for an old file again. That of a deleted message dates from 0. */
    media_remove_old(run->db, run->settings, run->has_work ? 1 : oldest_kept);
    memory_tidy(run->db, run->settings);
    if (run->has_work || !variable_set_int(run->db, "tidied_on_day", run->now / DAY_MS))
        return;
    retention_prune(run->db, oldest_kept, run->now);
    remove_leftovers(run);
    checkpoints_prune(run->db, run->settings, oldest_kept);
}
