#include "poll/tidy.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "channels/delivery.h"
#include "channels/media.h"
#include "memory/tidy.h"
#include "store/copies.h"
#include "store/inbox.h"
#include "store/leaps.h"
#include "store/retention.h"
#include "store/variables.h"
#include "workspace/checkpoint.h"
#include "workspace/stage.h"

#define VARIABLE_TIDIED "tidied_on_day"

struct Tidier {
    Run *run;
    GThreadPool *pool;
    bool is_pruning;
    int64_t pruned_on_day;
    gint is_ending;
};

typedef struct {
    const Settings *settings;
    int64_t prunes_at; /* 0 for the light part alone. */
} Chore;

static void sweep(const Settings *settings, const char *folder_name, GHashTable *kept_names)
{
    g_autofree char *path = settings_state_path(settings, folder_name);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (!g_hash_table_contains(kept_names, name))
            file_remove_tree(file, NULL);
    }
}

/* A crash or a /stop leaves files that no row names. Under the write lock, no file is between its
 * making and its row. */
static void remove_leftovers(Db *db, const Settings *settings)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    g_auto(GStrv) in_use = retention_files_in_use(db);
    if (!db_check(db, NULL))
        return;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **file = in_use; *file; file++)
        g_hash_table_add(names, g_path_get_basename(*file));
    sweep(settings, "outgoing", names);
    sweep(settings, "media", names);
    db_commit(transaction, NULL);
}

/* After a day, in case the chat was taken off its list by mistake. */
static void give_up_stranded(Db *db, const Settings *settings, int64_t now)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    g_auto(GStrv) keys = retention_stranded_parts(db, now - DAY_MS);
    for (char **key = keys; *key; key++) {
        g_autoptr(Outgoing) part = outbox_find(db, *key);
        g_autoptr(Chat) chat = part ? chat_get(db, part->chat_id) : NULL;
        if (chat)
            delivery_fail(db, settings, chat, part, "the chat is no longer allowed");
    }
    db_commit(transaction, NULL);
}

static void prune(Tidier *tidier, Db *db, const Settings *settings, int64_t now)
{
    int64_t steady = leaps_steady_time(db, now, LEAP_PATIENCE_MS);
    int64_t oldest_kept = steady - settings->retention_days * DAY_MS;
    if (!copies_keep_daily(db, now)) {
        variable_set_int(db, VARIABLE_TIDIED, now / DAY_MS);
        return;
    }
    media_remove_old(db, settings, oldest_kept);
    for (int64_t began = g_get_monotonic_time(); retention_prune_some(db, oldest_kept, steady);
         began = g_get_monotonic_time()) {
        if (g_atomic_int_get(&tidier->is_ending))
            return;
        /* SQLite keeps no queue for its write lock, so others get it only in such a pause. */
        g_usleep((gulong)(g_get_monotonic_time() - began));
    }
    give_up_stranded(db, settings, steady);
    remove_leftovers(db, settings);
    checkpoints_prune(db, settings, oldest_kept);
    variable_set_int(db, VARIABLE_TIDIED, now / DAY_MS);
}

static void on_pruned(void *data)
{
    ((Tidier *)data)->is_pruning = false;
}

static void do_chore(void *task, void *data)
{
    g_autofree Chore *chore = task;
    Tidier *tidier = data;
    g_autoptr(GError) error = NULL;
    Db *db = run_borrow_db(tidier->run, &error);
    if (db) {
        stages_tend(db, chore->settings);
        media_remove_old(db, chore->settings, 1); /* A deleted message's dates from 0. */
        memory_tidy(db, chore->settings);
        if (chore->prunes_at)
            prune(tidier, db, chore->settings, chore->prunes_at);
    }
    if (!db || !db_check(db, &error))
        log_warn("cannot tidy up: %s", error->message);
    run_return_db(tidier->run, db);
    if (chore->prunes_at)
        run_post(tidier->run, on_pruned, tidier);
}

Tidier *tidier_new(Run *run)
{
    Tidier *tidier = g_new(Tidier, 1);
    *tidier = (Tidier){run, g_thread_pool_new(do_chore, tidier, 1, false, NULL),
                       .pruned_on_day = variable_int(run->db, VARIABLE_TIDIED)};
    return tidier;
}

void tidier_tend(Tidier *tidier)
{
    Run *run = tidier->run;
    inbox_expire(run->db, leaps_steady_time(run->db, run->now, LEAP_SHORT_PATIENCE_MS));
    bool prunes =
        !run->has_work && !tidier->is_pruning && tidier->pruned_on_day != run->now / DAY_MS;
    if (prunes) {
        tidier->is_pruning = true;
        tidier->pruned_on_day = run->now / DAY_MS;
    }
    run->has_work |= tidier->is_pruning;
    /* An idle poll starts no thread: tidier_finish() does its part. */
    bool is_awake = run->active_at || run->is_staying;
    if (prunes || (is_awake && g_thread_pool_unprocessed(tidier->pool) == 0))
        g_thread_pool_push(tidier->pool,
                           g_memdup2(&(Chore){run->settings, prunes ? run->now : 0}, sizeof(Chore)),
                           NULL);
}

void tidier_finish(Tidier *tidier)
{
    g_atomic_int_set(&tidier->is_ending, true);
    g_thread_pool_free(tidier->pool, false, true);
    run_call_posted(tidier->run);
    const Run *run = tidier->run;
    stages_tend(run->db, run->settings);
    int64_t steady = leaps_steady_time(run->db, run->now, LEAP_PATIENCE_MS);
    media_remove_old(run->db, run->settings, steady - run->settings->retention_days * DAY_MS);
    memory_tidy(run->db, run->settings);
    g_free(tidier);
}
