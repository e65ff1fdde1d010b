#include "poll/run.h"

#include "base/clock.h"

#include <sys/eventfd.h>

typedef struct {
    void (*function)(void *data);
    void *data;
} Posted;

bool run_init(Run *run, const Settings *settings, Db *db, GError **error)
{
    *run = (Run){settings,
                 db,
                 settings->state,
                 g_async_queue_new_full((GDestroyNotify)db_close),
                 g_async_queue_new(),
                 eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                 .now = clock_now(),
                 .owner_at = clock_now(),
                 .active_chats = g_hash_table_new(NULL, NULL)};
    return run->bell >= 0 || fail_errno(error, "cannot start the loop");
}

void run_clear(Run *run)
{
    g_async_queue_unref(run->idle_dbs);
    g_async_queue_unref(run->posted);
    g_hash_table_unref(run->active_chats);
    fd_close(&run->bell);
}

Db *run_borrow_db(Run *run, GError **error)
{
    Db *db = g_async_queue_try_pop(run->idle_dbs);
    return db ? db : db_open(run->state_folder, error);
}

void run_return_db(Run *run, Db *db)
{
    if (db && db_check(db, NULL))
        g_async_queue_push(run->idle_dbs, db);
    else if (db)
        db_close(db);
}

void run_post(Run *run, void (*function)(void *data), void *data)
{
    /* Under the queue's lock, so that the run cannot take this and end before the bell is rung. */
    g_async_queue_lock(run->posted);
    g_async_queue_push_unlocked(run->posted, g_memdup2(&(Posted){function, data}, sizeof(Posted)));
    eventfd_write(run->bell, 1);
    g_async_queue_unlock(run->posted);
}

void run_call_posted(Run *run)
{
    eventfd_t count = 0;
    eventfd_read(run->bell, &count);
    for (;;) {
        g_autofree Posted *posted = g_async_queue_try_pop(run->posted);
        if (!posted)
            return;
        posted->function(posted->data);
    }
}

bool run_is_due(Run *run, int64_t time)
{
    if (time > run->now)
        run->wake_at = MIN(run->wake_at, time);
    return time <= run->now;
}

void run_record_activity(Run *run, const Chat *chat, bool is_reply)
{
    bool is_owners = chat_is_owners(chat, run->settings);
    if (is_owners || is_reply)
        run->active_at = clock_now();
    if (is_owners)
        run->owner_at = run->active_at;
    g_hash_table_add(run->active_chats, GSIZE_TO_POINTER(chat->id));
}
