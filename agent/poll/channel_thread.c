#include "poll/channel_thread.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/wake.h"
#include "outbox/reply.h"
#include "poll/restored.h"
#include "store/health.h"
#include "store/leaps.h"
#include "store/notices.h"
#include "store/zone.h"

#include <poll.h>

#define FIRST_BACKOFF_MS (2 * SECOND_MS)
#define MAX_BACKOFF_MS (5 * MINUTE_MS)
#define UNLINKED_BACKOFF_MS (6 * HOUR_MS)
#define FREE_FAILURES 3    /* Until then each new run tries at once. */
#define NOTICE_FAILURES 10 /* About a quarter of an hour. */
/* Services tell the time in whole seconds, so within this our own clock is the better one. */
#define SAME_CLOCK_MS (3 * SECOND_MS)
#define HEALTH_INTERVAL_MS (30 * SECOND_MS)

typedef enum {
    THREAD_CLOSED,
    THREAD_OPENING,
    THREAD_READY,
    THREAD_CLOSING,
} ThreadState;

struct ChannelThread {
    Run *run;
    const ChannelOps *ops;
    ThreadState state;
    bool has_tried;
    bool is_listening;
    bool is_stale; /* It was opened, or failed to, under earlier settings or an earlier clock. */
    const Settings *settings;
    int64_t recorded_at;
    int tasks;
    GThread *handle;
    GThreadPool *pool;
    GCancellable *cancel;
    GAsyncQueue *signals; /* To the thread: first "listen", then "close". */
    /* The thread sets these before it posts. */
    Channel *channel;
    GError *error;
    _Atomic int64_t clock_lead_ms;
    _Atomic bool lacks_time;
};

typedef struct {
    ChannelThread *thread;
    void (*work)(Channel *channel, GCancellable *cancel, void *data);
    void (*finish)(void *data);
    void *data;
} Task;

static void signal_thread(ChannelThread *thread)
{
    g_async_queue_push(thread->signals, thread);
}

void channel_thread_listen(ChannelThread *thread)
{
    if (thread->state == THREAD_CLOSED || thread->is_listening)
        return;
    thread->is_listening = true;
    signal_thread(thread);
}

int64_t channel_thread_clock_lead(const ChannelThread *thread)
{
    return thread->clock_lead_ms;
}

bool channel_thread_lacks_time(const ChannelThread *thread)
{
    return thread->lacks_time;
}

static void report_gap(const ChannelThread *thread, int64_t polled_at)
{
    const Run *run = thread->run;
    const ChannelOps *ops = thread->ops;
    /* A clock that was behind at the last poll makes the time since then look longer. */
    int64_t lag_ms = MAX(leaps_lead(run->db, ops->name), 0);
    int64_t kept_from =
        clock_now() + MIN(channel_thread_clock_lead(thread), lag_ms) - ops->keeps_ms;
    if (!ops->keeps_ms || !polled_at || polled_at + lag_ms >= kept_from)
        return;
    g_autoptr(GTimeZone) zone = zone_get(run->db, run->settings);
    g_autofree char *from = clock_format(polled_at + lag_ms, zone, "%a %-d %b %H:%M");
    g_autofree char *until = clock_format(kept_from, zone, "%a %-d %b %H:%M");
    g_autofree char *notice =
        g_strdup_printf("I was away from %s for a while. Messages sent there between %s and %s may "
                        "have expired before I saw them.",
                        ops->title, from, until);
    notice_add_for_each(run->db, run->settings, notice, ops->name);
}

static void record_success(ChannelThread *thread)
{
    Run *run = thread->run;
    g_autoptr(Health) health = health_get(run->db, thread->ops->name);
    if (health->problem)
        log_info("%s: working again", health->name);
    thread->recorded_at = clock_now();
    g_autoptr(Transaction) transaction = db_begin(run->db);
    report_gap(thread, health->polled_at);
    leaps_record_lead(run->db, health->name, channel_thread_clock_lead(thread));
    health_save(run->db, &(Health){health->name, thread->recorded_at});
    db_commit(transaction, NULL);
    wake_all(run->settings->state);
}

static void record_failure(ChannelThread *thread)
{
    Run *run = thread->run;
    g_autoptr(Transaction) transaction = db_begin(run->db);
    g_autoptr(Health) health = health_get(run->db, thread->ops->name);
    g_autofree char *problem = secret_redact(thread->error->message);
    g_autofree char *notice = g_strdup_printf("%s: %s", health->name, problem);
    bool needs_person = error_is(thread->error, ERROR_UNLINKED);
    bool is_news = needs_person ? !health->needs_person : !health->problem;
    health->failures++;
    if (is_news)
        log_error("%s", notice);
    if ((needs_person ? is_news : health->failures == NOTICE_FAILURES) &&
        reply_reaches_owner_without(run->db, run->settings, health->name))
        notice_add(run->db, notice, health->name);
    run->errors += is_news || !needs_person;
    int64_t backoff = MIN(health->failures * health->failures * FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
    bool waits_long = needs_person && !thread->ops->is_cheap_to_open;
    health->retry_at = clock_now() + (waits_long ? UNLINKED_BACKOFF_MS : backoff);
    int64_t closed_until = thread->ops->closed_until ? thread->ops->closed_until(run->db) : 0;
    if (closed_until > clock_now())
        health->retry_at = closed_until;
    health->needs_person = needs_person;
    text_replace(&health->problem, problem);
    health_save(run->db, health);
    db_commit(transaction, NULL);
    wake_all(run->settings->state);
}

static void on_received(void *data)
{
    ChannelThread *thread = data;
    if (thread->state == THREAD_OPENING) {
        thread->state = THREAD_READY;
        record_success(thread);
        outbox_recover(thread->run->db, thread->ops->name);
    }
}

static void on_stopped(void *data)
{
    ChannelThread *thread = data;
    if (!g_cancellable_is_cancelled(thread->cancel))
        record_failure(thread);
    g_clear_error(&thread->error);
    channel_thread_cancel(thread);
    thread->state = THREAD_CLOSING;
    if (thread->tasks == 0)
        signal_thread(thread);
}

static void on_closed(void *data)
{
    ChannelThread *thread = data;
    g_thread_join(g_steal_pointer(&thread->handle));
    g_clear_object(&thread->cancel);
    thread->state = THREAD_CLOSED;
    thread->is_listening = false;
}

static bool receive(ChannelThread *thread, Db *db, bool wait)
{
    if (!thread->ops->receive(thread->channel, wait, thread->cancel, &thread->error))
        return false;
    int64_t lead_ms = thread->channel->clock_lead_ms;
    thread->clock_lead_ms = ABS(lead_ms) > SAME_CLOCK_MS ? lead_ms : 0;
    thread->lacks_time = thread->channel->lacks_time;
    if (!wait)
        restored_settle(db, thread->settings, thread->ops, channel_thread_clock_lead(thread));
    if (!db_check(db, &thread->error))
        return false;
    run_post(thread->run, on_received, thread);
    return true;
}

static void *keep_receiving(void *data)
{
    ChannelThread *thread = data;
    const Settings *settings = thread->settings;
    g_autoptr(Db) db = db_open(settings->state, &thread->error);
    thread->channel = db ? thread->ops->open(settings, db, thread->cancel, &thread->error) : NULL;
    bool has_caught_up = thread->channel && receive(thread, db, false);
    if (has_caught_up) {
        g_async_queue_pop(thread->signals);
        while (!g_cancellable_is_cancelled(thread->cancel) && receive(thread, db, true))
            continue;
    }
    run_post(thread->run, on_stopped, thread);
    if (!has_caught_up)
        g_async_queue_pop(thread->signals);
    g_async_queue_pop(thread->signals);
    if (thread->channel)
        thread->ops->close(g_steal_pointer(&thread->channel));
    run_post(thread->run, on_closed, thread);
    return NULL;
}

void channel_thread_tend(ChannelThread *thread)
{
    Run *run = thread->run;
    bool is_renewed = thread->is_stale && thread->state == THREAD_CLOSED;
    thread->is_stale &= !is_renewed;
    /* A send that is cut off has an unknown outcome, so it waits for a moment without any. */
    if (thread->is_stale && thread->tasks == 0)
        channel_thread_cancel(thread);
    run->has_work |= thread->is_stale;
    if (thread->state == THREAD_CLOSED && channel_is_set_up(thread->ops, run->settings)) {
        g_autoptr(Health) health = health_get(run->db, thread->ops->name);
        bool is_free_try =
            !thread->has_tried && !health->needs_person && health->failures <= FREE_FAILURES;
        if (is_renewed || is_free_try || run_is_due(run, health->retry_at)) {
            thread->settings = run->settings;
            thread->has_tried = true;
            thread->state = THREAD_OPENING;
            thread->cancel = g_cancellable_new();
            thread->handle = g_thread_new(thread->ops->name, keep_receiving, thread);
        }
    }
    run->has_work |= thread->state == THREAD_OPENING;
    run->has_work |=
        thread->state == THREAD_READY && !run_is_due(run, thread->channel->wanted_until);
    if (thread->state == THREAD_READY && !thread->is_stale &&
        ABS(run->now - thread->recorded_at) >= HEALTH_INTERVAL_MS)
        record_success(thread);
}

void channel_thread_renew(ChannelThread *thread)
{
    thread->is_stale = true;
}

bool channel_thread_is_stale(const ChannelThread *thread)
{
    return thread->is_stale;
}

static void on_task_done(void *data)
{
    g_autofree Task *task = data;
    task->finish(task->data);
    if (--task->thread->tasks == 0 && task->thread->state == THREAD_CLOSING)
        signal_thread(task->thread);
}

static void run_task(void *data, G_GNUC_UNUSED void *unused)
{
    Task *task = data;
    task->work(task->thread->channel, task->thread->cancel, task->data);
    run_post(task->thread->run, on_task_done, task);
}

void channel_thread_start_task(ChannelThread *thread,
                               void (*work)(Channel *channel, GCancellable *cancel, void *data),
                               void (*finish)(void *data), void *data)
{
    thread->tasks++;
    if (!thread->pool)
        thread->pool = g_thread_pool_new(run_task, NULL, -1, false, NULL);
    g_thread_pool_push(thread->pool, g_memdup2(&(Task){thread, work, finish, data}, sizeof(Task)),
                       NULL);
}

ChannelThread *channel_thread_new(Run *run, const ChannelOps *ops)
{
    return g_memdup2(&(ChannelThread){run, ops, .signals = g_async_queue_new()},
                     sizeof(ChannelThread));
}

const ChannelOps *channel_thread_ops(const ChannelThread *thread)
{
    return thread->ops;
}

bool channel_thread_is_ready(const ChannelThread *thread)
{
    return thread->state == THREAD_READY && !g_cancellable_is_cancelled(thread->cancel);
}

void channel_thread_await_tasks(ChannelThread *thread, int64_t deadline)
{
    while (thread->tasks && stream_wait(thread->run->bell, POLLIN, deadline))
        run_call_posted(thread->run);
}

void channel_thread_cancel(ChannelThread *thread)
{
    g_cancellable_cancel(thread->cancel);
    channel_thread_listen(thread);
}

void channel_thread_free(ChannelThread *thread)
{
    channel_thread_cancel(thread);
    while (thread->state != THREAD_CLOSED) {
        stream_wait(thread->run->bell, POLLIN, NEVER);
        run_call_posted(thread->run);
    }
    if (thread->pool)
        g_thread_pool_free(thread->pool, false, true);
    g_async_queue_unref(thread->signals);
    g_free(thread);
}
