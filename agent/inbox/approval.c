#include "inbox/approval.h"

#include "base/text.h"
#include "memory/proposals.h"
#include "outbox/reply.h"
#include "store/calls.h"
#include "store/outbox.h"
#include "turn/ending.h"

#include <string.h>

#define MAX_ANSWER_BYTES 60

/* Matched against the whole text, folded and without punctuation. */
static const char *const spellings[][2] = {
    {"yes",
     "^(?:(?:y|yes+|yeah|yep|yup|ok|okay|k|sure|go|go ahead|do it|approved?|allow|sim|si|oui|ja"
     "|claro|pode|(?:👍 ?)+|👌|✅)(?: |$))+(?:please|thanks)?$"},
    {"no", "^(?:(?:n|no+|nope|nah|don t|deny|reject|cancel|nao|non|nein|👎|❌)(?: "
           "|$))+(?:thanks|thank you)?$"},
    {"always", "^(?:yes )?(?:always|sempre|siempre|toujours|immer)(?: allow)?$"},
    {"later", "^(?:later|not now|depois|luego|plus tard|spater)$"},
};

static char *simplify(const char *text)
{
    g_autofree char *folded = text_fold(text);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_skin_tone = character >= 0x1F3FB && character <= 0x1F3FF;
        /* Neither "ok?" nor "-1" agrees. */
        bool is_sign = character < 0x80 && g_ascii_ispunct(*at) && !strchr("?-", *at);
        g_string_append_unichar(kept,
                                is_sign || is_skin_tone || character == L'’' ? ' ' : character);
    }
    return text_one_line(kept->str, MAX_ANSWER_BYTES);
}

const char *approval_parse(const char *text, const char *choices)
{
    if (strlen(text) > MAX_ANSWER_BYTES)
        return NULL;
    g_autofree char *simple = simplify(text);
    g_auto(GStrv) offered = g_strsplit(choices, " ", -1);
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(simple, 10, 1, g_strv_length(offered), &number, NULL))
        text_replace(&simple, offered[number - 1]);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        const char *choice = spellings[i][0];
        if (!g_regex_match_simple(spellings[i][1], simple, 0, 0))
            continue;
        if (settings_lists(offered, choice))
            return choice;
        return text_is(choice, "always") ? "yes" : "no";
    }
    return NULL;
}

static void answer_call(Db *db, const Question *question, const char *choice)
{
    g_autoptr(Call) call = call_get(db, question->subject_id);
    if (!call)
        return;
    bool is_no = text_is(choice, "no");
    call_move(db, call, is_no ? CALL_DENIED : CALL_APPROVED,
              is_no ? "the owner said no" : "the owner said yes");
    if (text_is(choice, "always") && call->grant_key)
        chat_grant(db, question->chat_id, call->grant_key);
    turn_move(db, question->turn_id, "waiting", "pending", clock_now());
}

static void answer_plan(Db *db, const Settings *settings, const Chat *chat,
                        const Question *question, const char *choice)
{
    g_autoptr(Turn) turn = turn_get(db, question->turn_id);
    if (turn && text_is(choice, "yes")) {
        turn_set_plan(db, turn->id, turn->plan, true);
        turn_move(db, turn->id, "waiting", "pending", clock_now());
        return;
    }
    ending_close(db, question->turn_id, "done", "the owner turned the plan down");
    reply_say(db, settings, chat, "OK, I dropped the plan.");
}

bool approval_answer(Db *db, const Settings *settings, const Question *question, const char *choice)
{
    g_autoptr(Chat) chat = chat_get(db, question->chat_id);
    if (!chat || !question_close(db, question->id, choice))
        return false;
    outbox_cancel(db, chat->id, question->id);
    if (text_is(question->kind, "call"))
        answer_call(db, question, choice);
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

void approval_dismiss(Db *db, const Question *question, const char *why)
{
    if (text_is(question->kind, "memory"))
        question_close(db, question->id, "later");
    else
        ending_close(db, question->turn_id, "done", why);
}

void approval_withdraw_incomplete(Db *db, int64_t chat_id)
{
    g_autoptr(Question) question = question_open_in(db, chat_id);
    if (question && outbox_has_refused_question(db, question->id))
        approval_dismiss(db, question, "the question could not be delivered");
}

void approval_expire(Db *db, const Settings *settings, const Question *question)
{
    approval_dismiss(db, question, "no answer within ten minutes");
    g_autoptr(Chat) chat = chat_get(db, question->chat_id);
    if (chat && !text_is(question->kind, "memory"))
        reply_say(
            db, settings, chat,
            "No answer within ten minutes, so I did not do it. Ask again if you still want it.");
}
