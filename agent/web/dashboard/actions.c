/* The dashboard's buttons, each on the function behind the matching chat command. */
#include "base/text.h"
#include "inbox/answer_words.h"
#include "inbox/approval.h"
#include "inbox/panic.h"
#include "inbox/undo.h"
#include "markup/markup.h"
#include "schedule/schedule.h"
#include "skills/consent.h"
#include "store/trust.h"
#include "web/dashboard/api.h"

static const PanicSource source = {"the dashboard"};

static bool panic(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    return api_say(call, panic_begin(call->db, call->settings, &source));
}

static bool resume(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    return api_say(call, panic_end(call->db, call->settings, &source));
}

static bool give_answer(const ApiCall *call, const Question *question, GError **error)
{
    const char *choice = api_text(call, "choice", error);
    if (!choice)
        return false;
    g_auto(GStrv) choices = g_strsplit(question->choices, " ", -1);
    g_autofree char *code = question->code ? answer_code(choice) : NULL;
    if (!code && !settings_lists(choices, choice))
        return api_fail(error, 400, "That is not one of the question's choices.");
    if (question->answer == QUESTION_OPEN && !question->held_choice && question->expires_at &&
        question->expires_at <= clock_now()) {
        approval_expire(call->db, call->settings, question);
        return api_say(call, g_strdup("That question had expired, so nothing was done."));
    }
    if (code && !text_is(code, question->code))
        return api_say(call, g_strdup(approval_confirm(call->db, call->settings, question, code)));
    if (!approval_give(call->db, call->settings, question, code ? "yes" : choice))
        return api_fail(error, 409, "That question has been answered or closed meanwhile.");
    return api_say(call,
                   code ? g_strdup("Confirmed.") : g_strdup_printf("Answered **%s**.", choice));
}

static bool answer(const ApiCall *call, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(call->db);
    g_autoptr(Question) question = question_get(call->db, call->id);
    if (!question)
        return api_fail(error, 404, "There is no such question.");
    g_autoptr(Chat) chat = chat_get(call->db, question->chat_id);
    return give_answer(call, question, error) && db_commit(transaction, error) &&
           (!chat || !chat->is_local || api_start_chat(error));
}

static bool restore(const ApiCall *call, Direction direction, GError **error)
{
    bool is_stuck = false;
    g_autofree char *report =
        undo_turn(call->db, call->settings, call->id, direction, &is_stuck, error);
    if (!is_stuck || !report)
        return api_say(call, g_steal_pointer(&report));
    g_auto(GStrv) plain = markup_render(report, MARKUP_PLAIN, G_MAXINT);
    return api_fail(error, 409, *plain);
}

static bool undo(const ApiCall *call, GError **error)
{
    return restore(call, RESTORE_UNDO, error);
}

static bool redo(const ApiCall *call, GError **error)
{
    return restore(call, RESTORE_REDO, error);
}

static bool revoke_skill(const ApiCall *call, GError **error)
{
    const char *name = api_text(call, "name", error);
    return name && skills_revoke(call->db, name, error) &&
           api_say(call, g_strdup("Revoked: its next use asks again."));
}

static bool revoke_grant(const ApiCall *call, GError **error)
{
    const char *key = api_text(call, "key", error);
    if (key)
        always_remove(call->db, call->id, key);
    return key && api_say(call, g_strdup("Revoked: the next time it asks again."));
}

static bool cancel_reminder(const ApiCall *call, GError **error)
{
    g_autoptr(Reminder) reminder = schedule_find(call->db, 0, call->id, error);
    if (!reminder)
        return api_set_status(error, 404);
    schedule_cancel(call->db, reminder, 0);
    return api_say(call, g_strdup_printf("Cancelled %s #%" G_GINT64_FORMAT ".",
                                         schedule_noun(reminder), reminder->id));
}

const Endpoint dashboard_actions[] = {
    {"POST panic", panic},
    {"POST resume", resume},
    {"POST questions/#", answer, .runs_unlocked = true},
    {"POST turns/#/undo", undo, .runs_unlocked = true},
    {"POST turns/#/redo", redo, .runs_unlocked = true},
    {"POST revoke-skill", revoke_skill},
    {"POST chats/#/revoke", revoke_grant},
    {"POST reminders/#/cancel", cancel_reminder},
    {0},
};
