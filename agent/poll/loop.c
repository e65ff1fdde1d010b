#include "poll/loop.h"

#include "base/log.h"
#include "base/run_lock.h"
#include "base/text.h"
#include "base/wake.h"
#include "inbox/approval.h"
#include "inbox/commands/command.h"
#include "inbox/intake.h"
#include "mcp/servers.h"
#include "outbox/reply.h"
#include "poll/alarm.h"
#include "poll/clock_watch.h"
#include "poll/dispatch.h"
#include "poll/downloads.h"
#include "poll/due.h"
#include "poll/healthcheck.h"
#include "poll/reload.h"
#include "poll/sender.h"
#include "poll/spare.h"
#include "poll/tidy.h"
#include "poll/worker.h"
#include "store/leaps.h"
#include "store/messages.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#define HEADING "── run"
#define MAX_SLEEP_MS MINUTE_MS /* The clock may jump, as after a suspend. */
#define GUESTS_STAY_MS (5 * MINUTE_MS)
#define SIGN_EVERY_MS (30 * SECOND_MS)
#define SEND_GRACE_MS (3 * SECOND_MS)

typedef struct {
    Run run;
    const LoopSpec *spec;
    Fd wake;
    Tidier *tidier;
    GPtrArray *threads, *workers;
    GHashTable *downloads;
    int64_t started_at, pinged_at, next_sign_of_life;
} Loop;

static volatile sig_atomic_t caught_signal;
static volatile sig_atomic_t interrupt_bell = -1;

static void on_signal(int signal_number)
{
    caught_signal = signal_number;
    eventfd_write(interrupt_bell, 1);
}

static void handle_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(LOOP_UPDATE_SIGNAL, &action, NULL);
}

/* The lock shows that whatever was running belonged to a run that is dead. */
static void recover(const Run *run, const char *channel)
{
    g_autoptr(GPtrArray) chats = chats_with_work(run->db);
    ARRAY_EACH (const Chat, chat, chats) {
        if (!text_is(chat->channel, channel))
            continue;
        intake_recover(run->db, run->settings, chat);
        g_autoptr(GPtrArray) turns = turns_open(run->db, chat->id);
        for (guint j = 0; j < turns->len; j++)
            turn_move(run->db, ((Turn *)turns->pdata[j])->id, TURN_RUNNING, TURN_PENDING, run->now);
    }
}

static void add_channels(Loop *loop)
{
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        if ((*ops)->is_local != (loop->spec->mode == LOOP_TERMINAL))
            continue;
        for (const Command *const *command = commands; (*ops)->offer_command && *command; command++)
            (*ops)->offer_command((*command)->name, (*command)->help);
        recover(&loop->run, (*ops)->name);
        g_ptr_array_add(loop->threads, channel_thread_new(&loop->run, *ops));
    }
}

/* The chat's thread, if that is ours and ready. Nothing is done for a chat before its channel has
 * caught up, since a /stop or an answer may be among what has yet to arrive. */
static ChannelThread *ready_thread(const Loop *loop, const Chat *chat)
{
    for (guint i = 0; chat && i < loop->threads->len; i++) {
        ChannelThread *thread = loop->threads->pdata[i];
        if (channel_thread_is_ready(thread) &&
            text_is(channel_thread_ops(thread)->name, chat->channel))
            return thread;
    }
    return NULL;
}

static void take_new_messages(Loop *loop)
{
    Run *run = &loop->run;
    g_autoptr(GArray) ids = messages_chats_with(run->db, MESSAGE_NEW);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Chat) chat = chat_get(run->db, g_array_index(ids, int64_t, i));
        if (!ready_thread(loop, chat) || intake_chat(run->db, run->settings, chat) == 0)
            continue;
        if (!chat_is_listen_only(chat, run->settings))
            run_record_activity(run, chat, false);
        /* Also brings another pass, for the rest of a long backlog. */
        wake_all(run->settings->state);
        run->has_work = true;
    }
}

/* By now the chat has been read, and no earlier answer was there. */
static void release_held_answer(Run *run, const Question *question)
{
    g_autoptr(Transaction) transaction = db_begin(run->db);
    g_autoptr(GPtrArray) unread = messages_in_state(run->db, question->chat_id, MESSAGE_NEW, 1);
    if (unread->len)
        return;
    approval_release(run->db, run->settings, question);
    db_commit(transaction, NULL);
    wake_all(run->settings->state);
}

static void settle_questions(Loop *loop)
{
    Run *run = &loop->run;
    g_autoptr(GPtrArray) questions = questions_open(run->db);
    ARRAY_EACH (const Question, question, questions) {
        g_autoptr(Chat) chat = chat_get(run->db, question->chat_id);
        if (question->held_choice && ready_thread(loop, chat))
            release_held_answer(run, question);
        if (question->held_choice || !question->expires_at || !ready_thread(loop, chat) ||
            !run_is_due(run, question->expires_at) ||
            question->expires_at > leaps_steady_time(run->db, run->now, LEAP_SHORT_PATIENCE_MS))
            continue;
        g_autoptr(Transaction) transaction = db_begin(run->db);
        g_autoptr(Question) still_open = question_open_in(run->db, chat->id);
        if (still_open && still_open->id == question->id)
            approval_expire(run->db, run->settings, question);
        db_commit(transaction, NULL);
    }
}

static void reap_workers(Loop *loop)
{
    for (guint i = loop->workers->len; i-- > 0;)
        if (!worker_tend(loop->workers->pdata[i])) {
            g_ptr_array_remove_index(loop->workers, i);
            wake_all(loop->run.settings->state);
        }
}

/* One for a command, or with counts_turns any. */
static bool has_worker(const Loop *loop, const Chat *chat, bool counts_turns)
{
    ARRAY_EACH (const Worker, worker, loop->workers)
        if (worker->chat_id == chat->id && (counts_turns || !worker->turn_id))
            return true;
    return false;
}

static void start_commands(Loop *loop)
{
    Run *run = &loop->run;
    g_autoptr(GArray) ids = messages_chats_with(run->db, MESSAGE_RUNNING);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Chat) chat = chat_get(run->db, g_array_index(ids, int64_t, i));
        ChannelThread *thread = ready_thread(loop, chat);
        if (!thread || has_worker(loop, chat, false))
            continue;
        g_autoptr(GPtrArray) running = messages_in_state(run->db, chat->id, MESSAGE_RUNNING, 1);
        Worker *worker = running->len ? worker_start_command(run, thread, running->pdata[0]) : NULL;
        if (worker)
            g_ptr_array_add(loop->workers, worker);
    }
}

/* A poll must end now and then, or nothing else could have the lock. The next one goes on. */
static bool has_time_for_guests(const Loop *loop)
{
    return loop->spec->mode != LOOP_POLL || loop->run.now < loop->run.owner_at + GUESTS_STAY_MS;
}

/* Owners never wait for a guest's turn, so they count only their own. */
static bool has_room(const Loop *loop, bool is_owners)
{
    int taken = 0;
    for (guint i = 0; i < loop->workers->len; i++)
        taken += !is_owners || ((Worker *)loop->workers->pdata[i])->is_owners;
    return taken < loop->run.settings->max_parallel_turns &&
           (is_owners || has_time_for_guests(loop));
}

/* The chat that has been quiet longest goes first, so that a talkative one starves nobody. */
static void start_workers(Loop *loop, const GPtrArray *chats, bool of_owners)
{
    Run *run = &loop->run;
    for (guint i = chats->len; i-- > 0 && has_room(loop, of_owners);) {
        const Chat *chat = chats->pdata[i];
        ChannelThread *thread = ready_thread(loop, chat);
        if (!thread || chat_is_owners(chat, run->settings) != of_owners ||
            has_worker(loop, chat, true))
            continue;
        g_autoptr(Turn) turn = dispatch_next(run, chat);
        Worker *worker = turn ? worker_start(run, thread, turn) : NULL;
        if (worker) {
            worker->is_owners = of_owners;
            g_ptr_array_add(loop->workers, worker);
            run->wake_at = run->now;
        }
    }
    run->has_work |= loop->workers->len > 0;
}

static void make_pass(Loop *loop)
{
    Run *run = &loop->run;
    wake_clear(loop->wake);
    run_call_posted(run);
    run->now = clock_now();
    run->wake_at = run->now + MAX_SLEEP_MS;
    run->has_work = false;
    bool has_jumped = clock_watch_tend(run);
    if (loop->spec->mode != LOOP_TERMINAL && clock_left_ms(loop->next_sign_of_life) == 0) {
        loop->next_sign_of_life = clock_deadline(SIGN_EVERY_MS);
        run_lock_show_life(run->settings);
        alarm_watch_disk(run->db, run->settings);
    }

    bool has_new_settings = reload_tend(run, loop->spec);
    if (has_new_settings)
        spare_discard(run);
    ARRAY_EACH (ChannelThread, thread, loop->threads) {
        /* Opening a channel anew also reads its service's clock. */
        if (has_new_settings || has_jumped)
            channel_thread_renew(thread);
        clock_watch_settle(run, thread);
    }
    reap_workers(loop);
    take_new_messages(loop);
    start_commands(loop);
    settle_questions(loop);
    ARRAY_EACH (ChannelThread, thread, loop->threads) {
        channel_thread_tend(thread);
        if (!channel_thread_is_ready(thread))
            continue;
        due_tend(run, thread);
    }
    g_autoptr(GPtrArray) chats = chats_with_work(run->db);
    start_workers(loop, chats, true);
    start_workers(loop, chats, false);
    reply_queue_notices(run->db, run->settings);
    for (guint i = 0; i < loop->threads->len; i++) {
        if (!channel_thread_is_ready(loop->threads->pdata[i]))
            continue;
        sender_tend(run, loop->threads->pdata[i]);
        downloads_tend(run, loop->threads->pdata[i], loop->downloads);
    }
    tidier_tend(loop->tidier);
}

static bool is_healthy(const Loop *loop)
{
    for (guint i = 0; i < loop->threads->len; i++)
        if (channel_is_set_up(channel_thread_ops(loop->threads->pdata[i]), loop->run.settings) &&
            !channel_thread_is_ready(loop->threads->pdata[i]))
            return false;
    return loop->spec->mode != LOOP_TERMINAL && loop->run.errors == 0;
}

/* Closes the log's entry for a burst of activity. */
static void log_done(Run *run)
{
    guint active = g_hash_table_size(run->active_chats);
    if (!log_is_untouched())
        log_info("── done (active=%u errors=%d)", active, run->errors);
    g_hash_table_remove_all(run->active_chats);
}

static bool should_stay(Loop *loop)
{
    Run *run = &loop->run;
    if (run->has_work)
        return true;
    bool is_lingering =
        loop->spec->mode != LOOP_TERMINAL && run->settings->linger_seconds > 0 &&
        (run->active_at <= run->owner_at || has_time_for_guests(loop)) &&
        !run_is_due(run, run->active_at + run->settings->linger_seconds * SECOND_MS);
    is_lingering |= loop->spec->mode == LOOP_POLL &&
                    !run_is_due(run, mcp_holds_until(run->db, loop->started_at));
    if (loop->spec->mode != LOOP_SERVE && !is_lingering)
        return false;
    run->is_staying = true;
    spare_prepare(run);
    if (is_healthy(loop) && ABS(run->now - loop->pinged_at) >= MINUTE_MS - SECOND_MS) {
        loop->pinged_at = run->now;
        healthcheck_ping_in_background(run->db, run->settings);
    }
    if (!is_lingering) {
        log_done(run);
        log_set_heading(HEADING);
        run->errors = 0;
    }
    return true;
}

static void sleep_until_needed(const Loop *loop)
{
    g_autofree struct pollfd *watched = g_new(struct pollfd, loop->workers->len + 2);
    nfds_t count = 0;
    watched[count++] = (struct pollfd){loop->run.bell, POLLIN};
    watched[count++] = (struct pollfd){loop->wake, POLLIN};
    for (guint i = 0; i < loop->workers->len; i++)
        watched[count++] =
            (struct pollfd){((Worker *)loop->workers->pdata[i])->process->exited, POLLIN};
    int64_t left = loop->run.wake_at - clock_now();
    if (!caught_signal)
        poll(watched, count, (int)CLAMP(left, 0, MAX_SLEEP_MS));
}

static void shut_down(Loop *loop)
{
    spare_discard(&loop->run);
    g_ptr_array_unref(loop->workers);
    /* A send that is cut off has an unknown outcome, so those under way get a moment. */
    int64_t deadline = clock_deadline(caught_signal ? SEND_GRACE_MS : 0);
    for (guint i = 0; i < loop->threads->len; i++) {
        channel_thread_await_tasks(loop->threads->pdata[i], deadline);
        channel_thread_cancel(loop->threads->pdata[i]);
    }
    g_ptr_array_unref(loop->threads);
    tidier_finish(loop->tidier);
    g_hash_table_unref(loop->downloads);
    fd_close(&loop->wake);
}

bool loop_run(const Settings *settings, Db *db, const LoopSpec *spec, LoopOutcome *outcome,
              GError **error)
{
    Loop loop = {.spec = spec, .started_at = clock_now()};
    Run *run = &loop.run;
    loop.wake = run_init(run, settings, db, error) ? wake_listen(settings->state, error) : -1;
    if (loop.wake < 0) {
        run_clear(run);
        return false;
    }
    loop.threads = g_ptr_array_new_with_free_func((GDestroyNotify)channel_thread_free);
    loop.workers = g_ptr_array_new_with_free_func((GDestroyNotify)worker_free);
    loop.downloads = g_hash_table_new(NULL, NULL);
    loop.tidier = tidier_new(run);
    run->lock = spec->lock;
    run->is_in_terminal = spec->mode == LOOP_TERMINAL;
    caught_signal = 0;
    interrupt_bell = run->bell;
    handle_signals(on_signal);
    log_set_heading(HEADING);
    reload_start(run, spec, loop.wake);
    add_channels(&loop);

    while (!caught_signal) {
        make_pass(&loop);
        if (!db_check(db, NULL) || !should_stay(&loop))
            break;
        for (guint i = 0; i < loop.threads->len; i++)
            if (channel_thread_is_ready(loop.threads->pdata[i]))
                channel_thread_listen(loop.threads->pdata[i]);
        sleep_until_needed(&loop);
    }

    bool should_ping = is_healthy(&loop) && !caught_signal && db_check(db, NULL);
    shut_down(&loop);
    if (should_ping)
        healthcheck_ping(run->db, run->settings);
    log_done(run);
    log_set_heading(NULL);
    handle_signals(SIG_DFL);
    *outcome = (LoopOutcome){run->errors, caught_signal};
    run_clear(run);
    return db_check(db, error);
}
