/* The dashboard's buttons, each on the function behind the matching chat command. */
#include "base/text.h"
#include "channels/markup/markup.h"
#include "inbox/answer_words.h"
#include "inbox/approval.h"
#include "inbox/panic.h"
#include "inbox/undo.h"
#include "schedule/schedule.h"
#include "skills/consent.h"
#include "web/dashboard/api.h"

static bool panic(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    return api_say(call, g_strdup(panic_begin(call->db)));
}

static bool resume(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    return api_say(call, g_strdup(panic_end(call->db)));
}

static bool answer(const ApiCall *call, GError **error)
{
    const char *choice = api_text(call, "choice", error);
    if (!choice)
        return false;
    g_autoptr(Question) question = question_get(call->db, call->id);
    if (!question)
        return api_fail(error, 404, "There is no such question.");
    g_auto(GStrv) choices = g_strsplit(question->choices, " ", -1);
    g_autofree char *code = question->code ? answer_code(choice) : NULL;
    if (!code && !settings_lists(choices, choice))
        return api_fail(error, 400, "That is not one of the question's choices.");
    if (question->answer == QUESTION_OPEN && question->expires_at &&
        question->expires_at <= clock_now()) {
        approval_expire(call->db, call->settings, question);
        return api_say(call, g_strdup("That question had expired, so nothing was done."));
    }
    if (code) {
        const char *problem = approval_confirm(call->db, call->settings, question, code);
        return api_say(
            call, g_strdup(problem ? problem : "Confirmed. The chat goes on with its next run."));
    }
    if (!approval_answer(call->db, call->settings, question, choice))
        return api_fail(error, 409, "That question has been closed meanwhile.");
    return api_say(call,
                   g_strdup_printf("Answered **%s**. The chat goes on with its next run.", choice));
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

static bool cancel_reminder(const ApiCall *call, GError **error)
{
    g_autoptr(Reminder) reminder = schedule_find(call->db, 0, call->id, error);
    if (!reminder)
        return api_fail_again(error, 404);
    schedule_cancel(call->db, reminder, 0);
    return api_say(call, g_strdup_printf("Cancelled %s #%" G_GINT64_FORMAT ".",
                                         schedule_noun(reminder), reminder->id));
}

const Endpoint dashboard_actions[] = {
    {"POST panic", panic},
    {"POST resume", resume},
    {"POST questions/#", answer},
    {"POST turns/#/undo", undo, .changes_files = true},
    {"POST turns/#/redo", redo, .changes_files = true},
    {"POST revoke-skill", revoke_skill},
    {"POST reminders/#/cancel", cancel_reminder},
    {0},
};
