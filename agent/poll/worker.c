#include "poll/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "inbox/intake.h"
#include "poll/spare.h"
#include "store/messages.h"
#include "turn/batch.h"
#include "turn/ending.h"
#include "turn/progress.h"

#include <signal.h>

#define TYPING_INTERVAL_MS 4500 /* Telegram shows it for five seconds. */
#define EXIT_GRACE_MS 500
#define FOLD_PATIENCE_MS (20 * SECOND_MS)

typedef struct {
    Chat *chat;
    bool is_typing;
    Run *run;
} Typing;

static void send_typing(Channel *channel, GCancellable *cancel, void *data)
{
    const Typing *typing = data;
    g_autoptr(GError) error = NULL;
    Db *db = run_borrow_db(typing->run, &error);
    if (!db)
        log_warn("  cannot show typing: %s", error->message);
    else
        channel->ops->show_typing(channel, db, typing->chat, typing->is_typing, cancel);
    run_return_db(typing->run, db);
}

static void free_typing(void *data)
{
    chat_free(((Typing *)data)->chat);
    g_free(data);
}

static void show_typing(const Worker *worker, bool is_typing)
{
    if (!worker->shows_typing || !channel_thread_is_ready(worker->thread))
        return;
    Typing typing = {chat_get(worker->run->db, worker->chat_id), is_typing, worker->run};
    if (typing.chat)
        channel_thread_start_task(worker->thread, send_typing, free_typing,
                                  g_memdup2(&typing, sizeof typing));
}

static void record_crash(Run *run, int64_t turn_id, const char *how)
{
    ending_retry(run->db, run->settings, turn_id, &(EngineResult){ENGINE_FAILED, (char *)how},
                 NULL);
    run->errors++;
}

/* The chat's next command may have been taken up before this one's process was gone. */
static void report_unfinished_command(const Run *run, int64_t message_id)
{
    g_autoptr(Message) message = message_get(run->db, message_id);
    g_autoptr(Chat) chat = message ? chat_get(run->db, message->chat_id) : NULL;
    if (chat && message->state == MESSAGE_RUNNING)
        intake_recover(run->db, run->settings, chat);
}

Worker *worker_start_command(Run *run, ChannelThread *thread, const Message *message)
{
    g_autoptr(GError) error = NULL;
    Process *process = spare_employ(run, "command", message->id, &error);
    if (process)
        return g_memdup2(
            &(Worker){run, thread, 0, message->chat_id, process, .command_id = message->id},
            sizeof(Worker));
    log_error("  %s", error->message);
    report_unfinished_command(run, message->id);
    return NULL;
}

Worker *worker_start(Run *run, ChannelThread *thread, const Turn *turn)
{
    g_autoptr(GError) error = NULL;
    Process *process = spare_employ(run, "turn", turn->id, &error);
    if (!process) {
        record_crash(run, turn->id, error->message);
        return NULL;
    }
    Worker worker = {
        run,      thread,
        turn->id, turn->chat_id,
        process,  channel_thread_ops(thread)->show_typing && batch_expects_reply(run->db, turn)};
    return g_memdup2(&worker, sizeof worker);
}

static void tell_progress(Worker *worker)
{
    Run *run = worker->run;
    if (!worker->progress_at)
        worker->progress_at = run->now + PROGRESS_FIRST_MS;
    if (run_is_due(run, worker->progress_at) &&
        progress_tell(run->db, run->settings, worker->turn_id))
        worker->progress_at = run->now + PROGRESS_AGAIN_MS;
}

/* After its reply a turn may be summarising, which a later one can do as well. */
static bool holds_up_chat(Worker *worker)
{
    if (!worker->must_end_at)
        worker->must_end_at = worker->run->now + FOLD_PATIENCE_MS;
    int64_t oldest = 0, newest = 0;
    return messages_queued_span(worker->run->db, worker->chat_id, &oldest, &newest) &&
           run_is_due(worker->run, worker->must_end_at);
}

bool worker_tend(Worker *worker)
{
    Run *run = worker->run;
    bool has_ended = process_wait(worker->process, 0);
    if (!worker->turn_id) {
        if (has_ended)
            report_unfinished_command(run, worker->command_id);
        return !has_ended;
    }
    g_autoptr(Turn) turn = turn_get(run->db, worker->turn_id);
    if (!turn || turn->state == TURN_STOPPED)
        return false;
    bool is_running = turn->state == TURN_RUNNING;
    if (is_running && !has_ended)
        tell_progress(worker);
    else if (!has_ended && holds_up_chat(worker))
        return false;
    if (has_ended && is_running) {
        g_autofree char *how =
            g_strdup_printf("the turn ended with status %d", worker->process->status);
        record_crash(run, turn->id, how);
    } else if (has_ended)
        run->errors +=
            turn->state == TURN_FAILED || (turn->state == TURN_PENDING && turn->due_at > run->now);
    else if (is_running && worker->shows_typing && run_is_due(run, worker->typing_at)) {
        show_typing(worker, true);
        worker->typing_at = run->now + TYPING_INTERVAL_MS;
        run_is_due(run, worker->typing_at);
    }
    return !has_ended;
}

void worker_free(Worker *worker)
{
    /* SIGTERM, so that it takes the groups of its own children with it. */
    process_signal(worker->process, SIGTERM);
    process_wait(worker->process, clock_deadline(EXIT_GRACE_MS));
    process_free(worker->process);
    show_typing(worker, false);
    g_free(worker);
}
