#include "inbox/approval.h"

#include "base/text.h"
#include "memory/proposals.h"
#include "outbox/reply.h"
#include "store/calls.h"
#include "store/outbox.h"
#include "store/trust.h"
#include "turn/ending.h"

#define MAX_WRONG_CODES 3

static void answer_calls(Db *db, const Question *question, const char *choice)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, question->turn_id);
    bool is_no = text_is(choice, "no");
    ARRAY_EACH (Call, call, calls) {
        if (call->state != CALL_ASKED)
            continue;
        call_move(db, call, is_no ? CALL_DENIED : CALL_APPROVED,
                  is_no            ? "the owner said no"
                  : question->code ? "the owner gave the code"
                                   : "the owner said yes");
        if (text_is(choice, "always") && call->grant_key)
            always_add(db, question->chat_id, call->grant_key);
    }
    turn_move(db, question->turn_id, TURN_WAITING, TURN_PENDING, clock_now());
}

/* The offer's turn has ended, so a new one runs its calls. It has no request for a model. */
static void take_offer(Db *db, const Question *question)
{
    g_autoptr(Turn) ended = turn_get(db, question->turn_id);
    int64_t turn_id = turn_add(db, &(Turn){.chat_id = question->chat_id,
                                           .kind = "chat",
                                           .taint = ended ? ended->taint : NULL,
                                           .plan = "[]",
                                           .created_at = clock_now()});
    g_autoptr(GPtrArray) calls = calls_of_turn(db, question->turn_id);
    ARRAY_EACH (Call, call, calls) {
        if (!call->is_offered || call->state != CALL_SKIPPED)
            continue;
        call->id = 0;
        call->turn_id = turn_id;
        call->at = clock_now();
        g_clear_pointer(&call->result, g_free);
        g_clear_pointer(&call->result_taint, g_free);
        g_clear_pointer(&call->receipt, g_free);
        call_move(db, call, CALL_APPROVED, "the owner gave the code");
    }
}

static void answer_plan(Db *db, const Settings *settings, const Chat *chat,
                        const Question *question, const char *choice)
{
    g_autoptr(Turn) turn = turn_get(db, question->turn_id);
    if (turn && text_is(choice, "yes")) {
        turn_set_plan(db, turn->id, turn->plan, true);
        turn_move(db, turn->id, TURN_WAITING, TURN_PENDING, clock_now());
        return;
    }
    ending_close(db, question->turn_id, TURN_DONE, "the owner turned the plan down");
    reply_say(db, settings, chat, "OK, I dropped the plan.");
}

bool approval_answer(Db *db, const Settings *settings, const Question *question, const char *choice)
{
    g_autoptr(Chat) chat = chat_get(db, question->chat_id);
    if (!chat || !question_move(db, question->id, question_state_after(choice)))
        return false;
    question_record_answer(db, question->id, "the chat", clock_now());
    outbox_cancel(db, chat->id, question->id);
    if (text_is(question->kind, "call"))
        answer_calls(db, question, choice);
    else if (text_is(question->kind, "offer") && text_is(choice, "yes"))
        take_offer(db, question);
    else if (text_is(question->kind, "offer"))
        reply_say(db, settings, chat, "OK, left out.");
    else if (text_is(question->kind, "plan"))
        answer_plan(db, settings, chat, question, choice);
    else {
        g_autoptr(GError) error = NULL;
        g_autofree char *said = proposal_answer(db, settings, question->subject_id, choice, &error);
        g_autofree char *problem = said ? NULL : text_as_markdown(error->message);
        reply_say(db, settings, chat, said ? said : problem);
    }
    return true;
}

bool approval_give(Db *db, const Settings *settings, const Question *question, const char *choice)
{
    if (!question_hold_answer(db, question->id, choice, clock_now()))
        return false;
    g_autoptr(Question) held = question_get(db, question->id);
    g_autoptr(Chat) chat = chat_get(db, question->chat_id);
    if (held && chat && chat->is_local)
        approval_release(db, settings, held);
    return true;
}

void approval_release(Db *db, const Settings *settings, const Question *question)
{
    if (approval_answer(db, settings, question, question->held_choice))
        question_record_answer(db, question->id, "the dashboard", question->answered_at);
}

void approval_tell_if_overtaken(Db *db, const Settings *settings, const Chat *chat,
                                int64_t question_id)
{
    g_autoptr(Question) question = question_get(db, question_id);
    if (question && question->held_choice && question->answer != QUESTION_OPEN &&
        question->answer != question_state_after(question->held_choice))
        reply_say(db, settings, chat,
                  "You had written here first, so the answer on the dashboard did not count.");
}

const char *approval_confirm(Db *db, const Settings *settings, const Question *question,
                             const char *code)
{
    if (!question || !question->code || question->answer != QUESTION_OPEN)
        return "That code is not for an open question, so I did nothing.";
    if (text_is(code, question->code)) {
        approval_answer(db, settings, question, "yes");
        return NULL;
    }
    if (question_count_wrong_code(db, question->id) < MAX_WRONG_CODES)
        return "That is not the code, so I did nothing.";
    approval_dismiss(db, question, "three wrong codes");
    return "That was the third wrong code, so I withdrew the question and did nothing.";
}

static bool holds_a_turn(const Question *question)
{
    return text_is(question->kind, "call") || text_is(question->kind, "plan");
}

void approval_dismiss(Db *db, const Question *question, const char *why)
{
    if (!holds_a_turn(question))
        question_move(db, question->id, QUESTION_LATER);
    else
        ending_close(db, question->turn_id, TURN_DONE, why);
}

void approval_withdraw_incomplete(Db *db, int64_t chat_id)
{
    g_autoptr(Question) question = question_open_in(db, chat_id);
    if (question && outbox_has_refused_question(db, question->id))
        approval_dismiss(db, question, "the question could not be delivered");
}

void approval_expire(Db *db, const Settings *settings, const Question *question)
{
    approval_dismiss(db, question, "no answer within a day");
    g_autoptr(Chat) chat = chat_get(db, question->chat_id);
    if (!chat || !holds_a_turn(question))
        return;
    g_autofree char *done = calls_list_done(db, question->turn_id);
    g_autofree char *receipts = text_as_markdown(done);
    g_autofree char *text =
        g_strconcat("No answer within a day, so I did not do it. Ask again if you still want it.",
                    receipts, NULL);
    reply_say(db, settings, chat, text);
}
