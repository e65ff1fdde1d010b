#include "poll/dispatch.h"

#include "base/log.h"
#include "base/text.h"
#include "channels/channel.h"
#include "memory/proposals.h"
#include "outbox/reply.h"
#include "store/notices.h"
#include "store/variables.h"
#include "turn/batch.h"

#define OWNER_RATE_FACTOR 4
#define MAX_GATHER_FACTOR 5 /* Someone who never pauses still gets an answer. */

static bool has_gathered(Run *run, const Chat *chat)
{
    int64_t oldest = 0, newest = 0;
    if (!messages_queued_span(run->db, chat->id, &oldest, &newest))
        return false;
    int64_t gather_ms = channel_of(chat)->is_local ? 0 : run->settings->gather_ms;
    int64_t due = MIN(newest + gather_ms, oldest + MAX_GATHER_FACTOR * gather_ms);
    /* A clock that was set back must not leave the message waiting. */
    if (gather_ms == 0 || due > clock_now() + gather_ms || run_is_due(run, due))
        return true;
    run->has_work = true;
    return false;
}

static bool is_called_on(Db *db, const Chat *chat)
{
    g_autoptr(GPtrArray) queued = messages_in_state(db, chat->id, MESSAGE_QUEUED, G_MAXINT);
    for (guint i = 0; i < queued->len; i++)
        if (((Message *)queued->pdata[i])->is_addressed)
            return true;
    return false;
}

/* Dropping a guest's messages is what breaks a loop between two bots. An owner's only wait. */
static bool is_over_rate(Run *run, const Chat *chat)
{
    const Settings *settings = run->settings;
    bool is_owners = chat_is_owners(chat, settings);
    int64_t cap = (int64_t)settings->max_replies_per_hour * (is_owners ? OWNER_RATE_FACTOR : 1);
    int64_t first = turns_nth_latest_start(run->db, chat->id, cap, run->now - HOUR_MS);
    if (channel_of(chat)->is_local || run_is_due(run, first + HOUR_MS))
        return false;
    /* What was there before those replies is a backlog, not an answer to them: it waits. */
    g_autoptr(GPtrArray) next = messages_in_state(run->db, chat->id, MESSAGE_QUEUED, 1);
    if (!is_owners && next->len && ((Message *)next->pdata[0])->stored_at <= first)
        return true;
    /* A lively group uses up its turns on silence. That is no loop, and a mention still counts. */
    bool is_chatter =
        chat->is_group && turns_spoken_since(run->db, chat->id, run->now - HOUR_MS) < cap;
    if (is_chatter && is_called_on(run->db, chat))
        return false;
    g_autoptr(Transaction) transaction = db_begin(run->db);
    if (!is_owners)
        messages_drop_waiting(run->db, chat->id, NEVER, "over MAX_REPLIES_PER_HOUR", true);
    g_autofree char *variable = g_strdup_printf("rate_notice.%" G_GINT64_FORMAT, chat->id);
    if (!is_chatter && variable_set_int(run->db, variable, run->now / DAY_MS)) {
        g_autofree char *notice =
            g_strdup_printf("%s has had %d replies in an hour, which looks like a loop. %s "
                            "MAX_REPLIES_PER_HOUR sets the cap.",
                            chat_label(chat), (int)cap,
                            is_owners ? "Further messages wait."
                                      : "I am leaving further messages unanswered for now.");
        g_autofree char *markdown = text_as_markdown(notice);
        if (is_owners)
            reply_say(run->db, settings, chat, markdown);
        else
            notice_add(run->db, notice, NULL);
    }
    db_commit(transaction, NULL);
    return true;
}

/* As many queued messages as a prompt can show whole, and at least one. */
static int64_t add_turn(Run *run, const Chat *chat)
{
    int64_t id =
        turn_add(run->db, &(Turn){.chat_id = chat->id, .kind = "chat", .created_at = clock_now()});
    guint count = batch_fill(run->db, run->settings, chat->id, id);
    log_info("%s: %u new", chat_label(chat), count);
    return id;
}

static Turn *begin(Run *run, const Chat *chat, const Turn *pending)
{
    /* The turn records each request and call durably before it makes it. */
    g_autoptr(Transaction) transaction = db_begin_lazy(run->db);
    int64_t id = pending ? pending->id : add_turn(run, chat);
    if (!turn_move(run->db, id, TURN_PENDING, TURN_RUNNING, run->now) ||
        !db_commit(transaction, NULL))
        return NULL;
    if (pending && !text_is(pending->kind, "job"))
        log_info("%s: %s", chat_label(chat), pending->problem ? "trying again" : "going on");
    return turn_get(run->db, id);
}

/* Asked only when the chat is at rest, so that it interrupts nothing. */
static void ask_about_memory(Run *run, const Chat *chat)
{
    g_autoptr(Question) open = question_open_in(run->db, chat->id);
    if (open || !chat_is_owners(chat, run->settings))
        return;
    g_autoptr(Transaction) transaction = db_begin(run->db);
    Question question = {.chat_id = chat->id, .asked_at = clock_now()};
    if (!proposals_next_question(run->db, chat, &question))
        return;
    reply_ask(run->db, run->settings, chat, &question);
    g_free(question.text);
    db_commit(transaction, NULL);
}

Turn *dispatch_next(Run *run, const Chat *chat)
{
    g_autoptr(GPtrArray) turns = turns_open(run->db, chat->id);
    bool has_asked = false;
    ARRAY_EACH (const Turn, turn, turns) {
        if (turn->state == TURN_RUNNING)
            return NULL;
        has_asked |= turn->state == TURN_WAITING;
    }
    ARRAY_EACH (const Turn, turn, turns) {
        /* A question can be open for a day. A job asks none, and need not wait for it. */
        if (has_asked && !text_is(turn->kind, "job"))
            continue;
        if (run_is_due(run, turn->due_at))
            return begin(run, chat, turn);
        /* Behind an outage messages keep their order; a turn that fails by itself is overtaken. */
        if (turn->waits && !text_is(turn->kind, "job"))
            return NULL;
    }
    if (has_asked)
        return NULL;
    int64_t oldest = 0, newest = 0;
    if (!messages_queued_span(run->db, chat->id, &oldest, &newest))
        ask_about_memory(run, chat);
    return has_gathered(run, chat) && !is_over_rate(run, chat) ? begin(run, chat, NULL) : NULL;
}
