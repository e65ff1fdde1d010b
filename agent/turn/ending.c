#include "turn/ending.h"

#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "outbox/reply.h"
#include "store/calls.h"
#include "store/health.h"
#include "store/notices.h"
#include "store/outbox.h"
#include "store/people.h"
#include "store/reminders.h"
#include "store/variables.h"
#include "store/zone.h"

#define MAX_FAILURES 4
/* New messages bring tries forward, which must not use them all up within one short outage. */
#define MIN_PATIENCE_MS (10 * MINUTE_MS)
#define FIRST_RETRY_MS (45 * SECOND_MS) /* In time for cron's next run. */
#define MAX_RETRY_MS (15 * MINUTE_MS)

static void close_calls(Db *db, const Turn *turn, const char *fate)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn->id);
    g_autoptr(GString) note = g_string_new(NULL);
    ARRAY_EACH (Call, call, calls) {
        bool is_unrun = call->state == CALL_ASKED || call->state == CALL_APPROVED;
        if (is_unrun)
            call_move(db, call, CALL_DENIED, fate);
        else if (call->state == CALL_RUNNING)
            call_move(db, call, CALL_INTERRUPTED, NULL);
        if (call->is_effect)
            g_string_append_printf(note, "[%s: %s]\n", call->summary,
                                   is_unrun ? "not done" : call_state_names[call->state]);
    }
    if (note->len)
        message_add_own(
            db, turn->chat_id,
            &(OwnMessage){g_strchomp(note->str), turn->taint, turn->id, true, .is_note = true},
            clock_now());
}

bool ending_close(Db *db, int64_t turn_id, TurnState state, const char *fate)
{
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    if (!turn || !turn_move(db, turn_id, TURN_UNFINISHED, state, clock_now()))
        return false;
    g_autoptr(Question) question = question_open_in(db, turn->chat_id);
    if (question && question->turn_id == turn_id) {
        question_move(db, question->id, QUESTION_NO);
        outbox_cancel(db, turn->chat_id, question->id);
    }
    /* A message that breaks the model would break every later turn from the history. */
    messages_finish_turn(db, turn_id, fate, state != TURN_FAILED);
    close_calls(db, turn, fate);
    return true;
}

bool ending_stop(Db *db, const Chat *chat, int64_t before_message_id, const char *fate)
{
    int64_t chat_id = chat->id;
    bool was_busy = messages_drop_waiting(db, chat_id, before_message_id, fate, false) > 0;
    g_autoptr(GPtrArray) turns = turns_open(db, chat_id);
    for (guint i = 0; i < turns->len; i++)
        was_busy |= ending_close(db, ((Turn *)turns->pdata[i])->id, TURN_STOPPED, fate);
    return outbox_cancel(db, chat_id, 0) || was_busy;
}

static const char *outage_variable(bool is_guest)
{
    return is_guest ? VARIABLE_GUESTS_OUTAGE : VARIABLE_OWNERS_OUTAGE;
}

void ending_record_success(Db *db, bool is_guest)
{
    g_autofree char *outage = variable_text(db, outage_variable(is_guest));
    /* The other chats need not sit out their pauses. */
    if (outage)
        turns_bring_forward(db, 0, !is_guest);
    variable_set_text(db, outage_variable(is_guest), NULL);
    health_record_problem(db, HEALTH_MODEL, NULL);
}

/* A guest never sees an error. */
static void tell_owner(Db *db, const Settings *settings, const Chat *chat, const char *text)
{
    g_autofree char *named = chats_label_keys(db, text);
    g_autofree char *markdown = text_as_markdown(named);
    if (chat_is_owners(chat, settings))
        reply_say(db, settings, chat, markdown);
    else
        notice_add(db, named, NULL);
}

/* Whether the chat's person has another turn that the outage holds up, or this one before. */
static bool has_waited(Db *db, const Settings *settings, const Chat *chat, const Turn *turn)
{
    g_autoptr(GPtrArray) open = turns_open(db, 0);
    ARRAY_EACH (const Turn, other, open)
        if (other->waits > (other->id == turn->id) &&
            person_has_chat(db, settings, chat, other->chat_id))
            return true;
    return false;
}

static void announce_outage(Db *db, const Settings *settings, const Chat *chat, const Turn *turn)
{
    bool is_guest = !chat_is_owners(chat, settings);
    g_autofree char *known = variable_text(db, outage_variable(is_guest));
    g_autofree char *others = variable_text(db, outage_variable(!is_guest));
    variable_set_text(db, outage_variable(is_guest), known ? known : turn->problem);
    if (known ? is_guest || has_waited(db, settings, chat, turn) : text_is(others, turn->problem))
        return;
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autofree char *until = clock_format(turn->due_at, zone, " until %a %H:%M");
    g_autofree char *done = calls_list_done(db, turn->id);
    g_autofree char *text =
        g_strdup_printf("I cannot answer %s for now: %s\nThe message is kept and waits%s.%s",
                        is_guest ? chat_label(chat) : "you", turn->problem,
                        turn->is_due_fixed ? until : " for the model", done);
    tell_owner(db, settings, chat, text);
}

static void give_up(Db *db, const Settings *settings, const Chat *chat, const Turn *turn)
{
    g_autofree char *fate = g_strconcat("given up: ", turn->problem, NULL);
    ending_close(db, turn->id, TURN_FAILED, fate);
    /* A watch tries the same change at each look. */
    g_autoptr(Reminder) job = job_of_turn(db, turn->id);
    if (job && turn->input && job->is_failing)
        return;
    if (job && job->watch_url && !turn->input && job->state == REMINDER_PENDING) {
        g_autofree char *text =
            g_strconcat("A watch is failing, and I keep trying it: ", turn->problem, NULL);
        tell_owner(db, settings, chat, text);
        return;
    }
    g_autofree char *whose = chat_is_owners(chat, settings)
                                 ? g_strdup("your message")
                                 : g_strconcat("a message from ", chat_label(chat), NULL);
    g_autofree char *done = calls_list_done(db, turn->id);
    g_autofree char *text = g_strdup_printf(
        "I could not %s%s: %s%s", text_is(turn->kind, "job") ? "run a job" : "answer ",
        text_is(turn->kind, "job") ? "" : whose, turn->problem, done);
    tell_owner(db, settings, chat, text);
}

bool ending_retry(Db *db, const Settings *settings, int64_t turn_id, const EngineResult *failure,
                  GError **error)
{
    int64_t now = clock_now();
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    g_autoptr(Chat) chat = turn ? chat_get(db, turn->chat_id) : NULL;
    if (!chat || !turn_move(db, turn_id, TURN_RUNNING, TURN_PENDING, now))
        return db_check(db, error);

    bool is_outage = failure->outcome == ENGINE_UNAVAILABLE;
    turn->waits = is_outage ? turn->waits + 1 : 0;
    turn->failures += !is_outage;
    int64_t tries = is_outage ? turn->waits : turn->failures;
    turn->is_due_fixed = is_outage && failure->retry_at > now;
    turn->due_at = turn->is_due_fixed ? failure->retry_at
                                      : now + MIN(tries * tries * FIRST_RETRY_MS, MAX_RETRY_MS);
    g_autofree char *redacted = secret_redact(failure->text);
    g_free(turn->problem);
    turn->problem = text_one_line(redacted, 500);
    turn_save_retry(db, turn);
    log_error("  %s", turn->problem);
    g_autoptr(Reminder) job = turn->input ? NULL : job_of_turn(db, turn->id);
    bool was_only_looking = job && job->watch_url;
    if (!was_only_looking)
        health_record_problem(db, HEALTH_MODEL, turn->problem);

    /* Someone at a terminal is waiting now, and can simply ask again. */
    if (failure->outcome == ENGINE_HOPELESS || chat->is_local ||
        (turn->failures >= MAX_FAILURES && now - turn->created_at >= MIN_PATIENCE_MS))
        give_up(db, settings, chat, turn);
    else if (is_outage)
        announce_outage(db, settings, chat, turn);
    return db_commit(transaction, error);
}
