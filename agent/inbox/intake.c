#include "inbox/intake.h"

#include "base/log.h"
#include "base/text.h"
#include "inbox/answer_words.h"
#include "inbox/approval.h"
#include "inbox/commands/command.h"
#include "inbox/spoken.h"
#include "inbox/undo.h"
#include "outbox/reply.h"
#include "store/calls.h"
#include "store/outbox.h"
#include "store/people.h"
#include "store/restore.h"
#include "store/turns.h"

#define BATCH 2000

typedef struct {
    Db *db;
    const Settings *settings;
    const Chat *chat;
    bool is_guest;
    bool is_held; /* An earlier message is waiting, and only urgent commands may overtake it. */
} Intake;

/* Whether an earlier message is being answered, or is about to be. */
static bool is_busy(const Intake *intake)
{
    g_autoptr(GPtrArray) turns = turns_open(intake->db, intake->chat->id);
    ARRAY_EACH (const Turn, turn, turns)
        if (turn->state == TURN_RUNNING ||
            (turn->state == TURN_PENDING && turn->due_at <= clock_now()))
            return true;
    int64_t oldest = 0, newest = 0;
    return turns->len == 0 && messages_queued_span(intake->db, intake->chat->id, &oldest, &newest);
}

/* A guest gets no more of these than of the model's replies. */
static void say(const Intake *intake, const char *markdown)
{
    if (!intake->is_guest ||
        messages_count_own_words(intake->db, intake->chat->id, clock_now() - HOUR_MS) <
            intake->settings->max_replies_per_hour)
        reply_say(intake->db, intake->settings, intake->chat, markdown);
}

static void run_command(Intake *intake, const Message *message, const Command *command,
                        const char *argument)
{
    Db *db = intake->db;
    log_info("%s: /%s", chat_label(intake->chat), command->name);
    if (command->runs_unlocked) {
        message_set_state(db, message->id, MESSAGE_RUNNING);
        intake->is_held = true;
        return;
    }
    message_finish(db, message->id, "a command", false);
    CommandCall call = {intake->settings, db,       intake->chat,
                        intake->is_guest, argument, message->id};
    g_autofree char *reply = command_reply(command, &call);
    if (*reply)
        say(intake, reply);
}

/* Whether /undo would take back what the latest reply in this chat reported. */
static bool is_latest_undoable(const Intake *intake)
{
    g_autofree char *chats = person_chat_ids(intake->db, intake->settings, intake->chat);
    g_autoptr(GArray) turns = undo_list_turns(intake->db, chats, 1);
    return turns->len &&
           g_array_index(turns, int64_t, 0) == turn_latest(intake->db, intake->chat->id);
}

/* The command that plain words can only mean at this moment, or NULL. */
static const char *command_meant(const Intake *intake, const Message *message,
                                 const Question *question)
{
    if (intake->is_guest || message->quoted || (question && !text_is(question->kind, "offer")))
        return NULL;
    const char *meant = answer_command(message->text);
    if (!meant)
        return NULL;
    bool stops = text_is(meant, "/stop");
    return (is_busy(intake) ? stops : !stops && is_latest_undoable(intake)) ? meant : NULL;
}

/* Returns whether the message was a command, although it may have to wait. */
static bool take_command(Intake *intake, const Message *message, const Question *question)
{
    g_autofree char *name = NULL, *argument = NULL;
    if (message->taint || !text_is(message->kind, "text"))
        return false;
    const char *meant = command_meant(intake, message, question);
    /* A command that runs in another process is read there again. */
    if (meant)
        message_set_text(intake->db, message->id, meant);
    if (!command_parse(meant ? meant : message->text, &name, &argument))
        return false;
    const Command *command = command_named(name);
    if (command && (command->for_guests || !intake->is_guest)) {
        if (command->follows_turns && !intake->is_held && question)
            approval_dismiss(intake->db, question, CALL_PASSED_BY);
        intake->is_held |= command->follows_turns && is_busy(intake);
        if (command->is_urgent || !intake->is_held)
            run_command(intake, message, command, argument);
        return true;
    }
    if (intake->is_guest || (question && answer_choice(message->text, question->choices)))
        return false;
    g_autofree char *reply = command_unknown(name);
    if (!reply)
        return false;
    message_finish(intake->db, message->id, "an unknown command", false);
    reply_say(intake->db, intake->settings, intake->chat, reply);
    return true;
}

static bool refers_to(Db *db, const Message *message, const Question *question)
{
    if (!text_is(message->kind, "reaction"))
        return !message->answers || text_is(message->answers, question->token);
    g_autoptr(Outgoing) part = message->answers ? outbox_find(db, message->answers) : NULL;
    return part && part->question_id == question->id;
}

/* After a send of unknown outcome, an early yes may answer it or may have crossed its repeat. */
static bool ask_to_repeat(Intake *intake, const Message *message, const Question *question)
{
    if (!outbox_has_tried_question(intake->db, question->id))
        return false;
    message_finish(intake->db, message->id, "an answer before its question was confirmed", false);
    reply_ask_again(
        intake->db, intake->settings, intake->chat, question,
        "I could not tell whether my question had reached you. Please answer it once more.");
    return true;
}

static bool is_own_text(const Message *message)
{
    return !message->taint &&
           (text_is(message->kind, "reaction") || text_is(message->kind, "text"));
}

static bool is_late(const Message *message, const Question *question)
{
    return question->delivered_at &&
           message->sent_at >= question->delivered_at + QUESTION_LIFETIME_MS;
}

/* Four digits alone are a code only while one is asked for. */
static bool take_code(Intake *intake, const Message *message, const Question *question)
{
    g_autofree char *code = is_own_text(message) ? answer_code(message->text) : NULL;
    bool is_bare = !g_regex_match_simple("\\pL", message->text, 0, 0);
    bool is_expected = question && question->code &&
                       (!text_is(question->kind, "offer") || text_is(code, question->code));
    if (!code || (is_bare && !is_expected))
        return false;
    message_finish(intake->db, message->id, "a code", false);
    if (question && is_late(message, question)) {
        approval_dismiss(intake->db, question, "no answer within a day");
        question = NULL;
    }
    const char *problem = approval_confirm(intake->db, intake->settings, question, code);
    log_info("%s: %s", chat_label(intake->chat), problem ? "a wrong code" : "confirmed");
    if (problem)
        reply_say(intake->db, intake->settings, intake->chat, problem);
    return true;
}

/* Why the question must be shown again before the message can count, or NULL. */
static const char *reason_to_ask_again(Db *db, const Message *message, const Question *question,
                                       const char *choice)
{
    if (text_is(message->kind, "voice") && !text_is(choice, "no"))
        return "A voice note cannot answer this, so please type your answer:";
    if (!choice)
        return "I could not tell if that was a yes or a no. To change something, say it in a "
               "sentence. This is still open:";
    if (text_is(choice, "no") || text_is(choice, "later"))
        return NULL;
    if (question->code)
        return "A yes is not enough for this one.";
    return !message->answers && question_is_buried(db, question)
               ? "To be sure of what your yes is for:"
               : NULL;
}

/* Returns whether the message was the answer. A new request in its place withdraws the question. */
static bool take_answer(Intake *intake, const Message *message, const Question *question)
{
    Db *db = intake->db;
    if (!question->delivered_at || message->stored_at < question->asked_at ||
        !refers_to(db, message, question))
        return false;
    bool is_spoken = !message->taint && text_is(message->kind, "voice");
    const char *choice =
        is_own_text(message) || is_spoken ? answer_choice(message->text, question->choices) : NULL;
    /* Services stamp messages in whole seconds. A press or a reaction shows that the question was
     * seen, even if it was then sent a second time. */
    if (!message->answers && message->sent_at < question->delivered_at / SECOND_MS * SECOND_MS)
        return choice && ask_to_repeat(intake, message, question);
    if (!choice && text_is(message->kind, "reaction"))
        return false;
    /* An offer follows a reply, and a typed yes or no may be meant for that. */
    bool is_passed_by = text_is(question->kind, "offer") && !message->answers;
    g_autofree char *spoken_code = is_spoken && question->code ? answer_code(message->text) : NULL;
    bool may_be_answer = choice || spoken_code ||
                         (is_own_text(message) && answer_is_short(message->text) &&
                          !text_is(question->kind, "memory") && !is_late(message, question));
    if (is_passed_by || !may_be_answer) {
        approval_dismiss(db, question, CALL_PASSED_BY);
        return false;
    }
    const char *reason = reason_to_ask_again(db, message, question, choice);
    const char *fate = is_late(message, question) ? "a late answer"
                       : reason                   ? "an unclear answer"
                                                  : "an answer";
    log_info("%s: %s, %s", chat_label(intake->chat), fate, choice ? choice : "not understood");
    message_finish(db, message->id, fate, false);
    if (is_late(message, question))
        approval_expire(db, intake->settings, question);
    else if (reason)
        reply_ask_again(db, intake->settings, intake->chat, question, reason);
    else
        approval_answer(db, intake->settings, question, choice);
    return true;
}

/* Why a message is only kept as history, or NULL. */
static const char *reason_to_only_listen(const Intake *intake, const Message *message)
{
    const char *mode = intake->settings->group_replies;
    if (!intake->chat->is_local && message->sent_at < restore_time(intake->db))
        return RESTORE_FATE;
    if (chat_is_listen_only(intake->chat, intake->settings))
        return "the chat is in LISTEN_ONLY";
    if (intake->chat->is_group && text_is(mode, "never"))
        return "GROUP_REPLIES is never";
    g_autofree char *name = NULL, *argument = NULL;
    bool is_for_us = message->is_addressed ||
                     (command_parse(message->text, &name, &argument) && command_named(name));
    if (intake->chat->is_group && text_is(mode, "mention") && !is_for_us)
        return "GROUP_REPLIES is mention, and it mentioned nobody of ours";
    return NULL;
}

static void take(Intake *intake, const Message *message)
{
    Db *db = intake->db;
    bool is_reaction = text_is(message->kind, "reaction");
    const char *reason = reason_to_only_listen(intake, message);
    if (reason) {
        message_finish(db, message->id, reason, !is_reaction);
        return;
    }
    g_autoptr(Question) question = intake->is_guest ? NULL : question_open_in(db, intake->chat->id);
    if (take_command(intake, message, question))
        return;
    /* Until its send is settled, an answer cannot be told from a message that crossed it. */
    intake->is_held |=
        question && !question->delivered_at && outbox_has_tried_question(db, question->id);
    if (intake->is_held)
        return;
    if (spoken_may_answer(message, question)) {
        message_set_state(db, message->id, MESSAGE_RUNNING);
        intake->is_held = true;
        return;
    }
    if (!intake->is_guest)
        questions_hide_codes(db, intake->chat->id, message->id);
    if ((!intake->is_guest && take_code(intake, message, question)) ||
        (question && take_answer(intake, message, question)))
        return;

    if (is_reaction)
        message_finish(db, message->id, "a reaction", false);
    else if (message->answers) {
        message_finish(db, message->id, "a button of a closed question", false);
        say(intake, "That question is no longer open.");
    } else {
        message_queue(db, message->id);
        /* An owner may have lifted a usage cap, whose reset can be days away. */
        turns_bring_forward(db, intake->chat->id, !intake->is_guest);
    }
}

/* Of an answer here and one on the dashboard, the first counts. */
static void take_in_order(Intake *intake, const Message *message)
{
    g_autoptr(Question) question =
        intake->is_guest ? NULL : question_open_in(intake->db, intake->chat->id);
    bool is_contested = question && question->held_choice;
    if (is_contested && question->answered_at < message->sent_at)
        approval_release(intake->db, intake->settings, question);
    take(intake, message);
    if (is_contested)
        approval_tell_if_overtaken(intake->db, intake->settings, intake->chat, question->id);
}

int64_t intake_chat(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(GPtrArray) running = messages_in_state(db, chat->id, MESSAGE_RUNNING, 1);
    Intake intake = {db, settings, chat, !chat_is_owners(chat, settings), running->len > 0};
    g_autoptr(GPtrArray) messages = messages_in_state(db, chat->id, MESSAGE_NEW, BATCH);
    /* A service may report a lost part long after it accepted it. */
    if (messages->len)
        approval_withdraw_incomplete(db, chat->id);
    int64_t handled = 0;
    ARRAY_EACH (const Message, message, messages) {
        take_in_order(&intake, message);
        g_autoptr(Message) after = intake.is_held ? message_get(db, message->id) : NULL;
        handled += !after || after->state != MESSAGE_NEW;
    }
    db_commit(transaction, NULL);
    return handled;
}

void intake_recover(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(GPtrArray) messages = messages_in_state(db, chat->id, MESSAGE_RUNNING, BATCH);
    ARRAY_EACH (const Message, message, messages) {
        g_autofree char *command = text_as_code_block(message->text, "");
        g_autofree char *text =
            text_is(message->kind, "voice")
                ? g_strdup(
                      "I was interrupted while listening to your voice note. Could you type it?")
                : g_strconcat("I was interrupted during this, and did not run it again:\n", command,
                              NULL);
        g_autoptr(Transaction) transaction = db_begin(db);
        message_finish(db, message->id, "an interrupted command", false);
        reply_say(db, settings, chat, text);
        db_commit(transaction, NULL);
    }
}
