#include "poll/sender.h"

#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/wake.h"
#include "channels/delivery.h"
#include "channels/reply_period.h"
#include "inbox/approval.h"
#include "outbox/divert.h"

#define FIRST_BACKOFF_MS (2 * SECOND_MS)
#define MAX_BACKOFF_MS (5 * MINUTE_MS)
/* Attempts are made only while the channel is up, so an outage uses up none. */
#define MAX_ATTEMPTS 30
#define MIN_PATIENCE_MS HOUR_MS

typedef struct {
    Run *run;
    const ChannelOps *ops;
    Chat *chat;
    Outgoing *part;
    int64_t started_at;
    SendResult result;
    SendReceipt receipt;
    GError *error;
} Send;

static void remove_file(const Outgoing *part)
{
    if (part->file)
        file_remove_tree(part->file, NULL);
}

static void give_up(Run *run, const Chat *chat, const Outgoing *part, const char *problem)
{
    delivery_fail(run->db, run->settings, chat, part, problem);
    approval_withdraw_incomplete(run->db, chat->id);
    run->errors++;
}

static void record_delivery(const Send *send)
{
    Run *run = send->run;
    const Outgoing *part = send->part;
    int64_t now = clock_now();
    int64_t sent_at = send->receipt.sent_at ? send->receipt.sent_at : send->started_at;
    /* A fixed rhythm is what a machine sounds like. */
    int64_t pause_ms = send->ops->pause_ms * g_random_int_range(70, 131) / 100;
    delivery_succeed(run->db, part, send->receipt.external_id, sent_at, now + pause_ms);
    if (part->file)
        log_info("  sent (file, delivered)");
    else
        log_info("  sent (%ldc, delivered)", g_utf8_strlen(part->text, -1));
    run_record_activity(run, send->chat, true);
}

/* Returns whether the part will be tried again. */
static bool record_failure(const Send *send)
{
    Run *run = send->run;
    const Outgoing *part = send->part;
    int64_t now = clock_now(), attempts = part->attempts + 1;
    g_autofree char *problem = secret_redact(send->error->message);
    bool is_hopeless = attempts >= MAX_ATTEMPTS && now - part->created_at >= MIN_PATIENCE_MS;
    if (send->result == SEND_REFUSED || is_hopeless) {
        give_up(run, send->chat, part, problem);
        return false;
    }
    outbox_mark_retry(run->db, part->id, problem, send->result == SEND_UNKNOWN,
                      now + MIN(attempts * attempts * FIRST_BACKOFF_MS, MAX_BACKOFF_MS),
                      send->receipt.not_before);
    log_warn("  not sent yet to %s: %s", chat_label(send->chat), problem);
    return true;
}

static void finish_send(void *data)
{
    g_autofree Send *send = data;
    g_autoptr(Transaction) transaction = db_begin(send->run->db);
    bool is_over = true;
    if (send->result == SEND_ACKED)
        record_delivery(send);
    else
        is_over = !record_failure(send);
    if (db_commit(transaction, NULL) && is_over)
        remove_file(send->part);
    wake_all(send->run->settings->state);
    chat_free(send->chat);
    outgoing_free(send->part);
    g_free(send->receipt.external_id);
    g_clear_error(&send->error);
}

static void do_send(Channel *channel, GCancellable *cancel, void *data)
{
    Send *send = data;
    Db *db = run_borrow_db(send->run, &send->error);
    send->result = db ? send->ops->send(channel, db, send->chat, send->part, &send->receipt, cancel,
                                        &send->error)
                      : SEND_RETRY;
    run_return_db(send->run, db);
}

/* Takes the part. */
static void start_send(Run *run, ChannelThread *thread, Outgoing *taken)
{
    g_autoptr(Outgoing) part = taken;
    const ChannelOps *ops = channel_thread_ops(thread);
    g_autoptr(Transaction) transaction = db_begin(run->db);
    g_autoptr(Chat) chat = chat_get(run->db, part->chat_id);
    if (!chat)
        return;
    /* Without ids of our own, a third try could make a third copy. */
    bool is_spent = !ops->new_send_key && part->unknowns >= 2;
    bool is_muted = chat_is_listen_only(chat, run->settings);
    bool will_send = !is_spent && !is_muted && outbox_mark_sending(run->db, part->id);
    if (is_spent || is_muted) {
        give_up(run, chat, part,
                is_muted ? "the chat is in LISTEN_ONLY" : "it was sent twice and never confirmed");
        remove_file(part);
    }
    run->has_work = true;
    if (!db_commit(transaction, NULL) || !will_send) {
        run->wake_at = run->now;
        return;
    }
    Send send = {run, ops, g_steal_pointer(&chat), g_steal_pointer(&part), clock_now()};
    channel_thread_start_task(thread, do_send, finish_send, g_memdup2(&send, sizeof send));
}

/* Whether the service would not take anything for the chat now. */
static bool is_held(Run *run, int64_t chat_id)
{
    g_autoptr(Chat) chat = chat_get(run->db, chat_id);
    if (!chat || reply_period_is_open(run->db, chat))
        return false;
    g_autoptr(Transaction) transaction = db_begin(run->db);
    if (divert_waiting(run->db, run->settings, chat)) {
        run->has_work = true;
        run->wake_at = run->now;
    }
    db_commit(transaction, NULL);
    return true;
}

void sender_tend(Run *run, ChannelThread *thread)
{
    g_autoptr(GPtrArray) heads = outbox_heads(run->db, channel_thread_ops(thread)->name);
    for (guint i = heads->len; i-- > 0;) {
        const Outgoing *part = heads->pdata[i];
        bool is_sending = part->state == OUTGOING_SENDING;
        if (!is_sending && is_held(run, part->chat_id))
            continue;
        if (!is_sending && run_is_due(run, MAX(part->due_at, part->not_before)))
            start_send(run, thread, g_ptr_array_steal_index(heads, i));
        else
            run->has_work |= is_sending || (part->attempts == 0 && part->not_before == 0);
    }
}
