#include "base/clock.h"
#include "base/text.h"
#include "safety/plan.h"
#include "schedule/said_at.h"
#include "schedule/schedule.h"
#include "schedule/undo.h"
#include "store/people.h"
#include "tools/shared/reminder_intent.h"

typedef struct {
    When when;
    Chat *recipient; /* NULL when it is for the speaker. */
    ScheduleRequest request;
} Wish;

static void clear_wish(Wish *wish)
{
    when_clear(&wish->when);
    g_clear_pointer(&wish->recipient, chat_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wish, clear_wish)

static Chat *find_chat(const ToolContext *context, const char *typed, GError **error)
{
    Chat *owner = person_chat_named(context->db, context->settings, typed);
    return owner ? owner : chat_resolve(context->db, typed, error);
}

static bool read_recipient(const ToolContext *context, const char *typed, Wish *wish,
                           GError **error)
{
    if (!typed || g_regex_match_simple("^(me|myself|us|owner|user|)$", typed, G_REGEX_CASELESS, 0))
        return true;
    if (context->is_guest)
        return fail(error, "here a reminder is for this chat; leave out \"for\"");
    g_autoptr(Chat) chat = find_chat(context, typed, error);
    if (!chat)
        return false;
    if (chat_is_listen_only(chat, context->settings))
        return fail(error, "%s is listen-only, and never gets a message", chat->key);
    if (person_has_chat(context->db, context->settings, context->chat, chat->id))
        return true;
    wish->request.from_chat_id = context->chat->id;
    wish->request.chat_id = chat->id;
    /* The source's own name, such as a file's, is not for the other chat's prompts. */
    wish->request.taint = context->turn->taint ? "a reminder from another chat" : NULL;
    wish->recipient = g_steal_pointer(&chat);
    return true;
}

static bool read_wish(const ToolContext *context, Wish *wish, GError **error)
{
    wish->request = (ScheduleRequest){.chat_id = context->chat->id,
                                      .is_guest = context->is_guest,
                                      .turn_id = context->turn->id,
                                      .text = argument_text(context, "text"),
                                      .taint = context->turn->taint,
                                      .when = &wish->when,
                                      .zone = context->zone};
    return read_recipient(context, argument_text(context, "for"), wish, error) &&
           when_parse(argument_text(context, "at"), argument_text(context, "repeat"), context->zone,
                      said_at_turn(context->db, context->turn), &wish->when, error);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_auto(Wish) wish = {0};
    if (!read_wish(context, &wish, error) || !schedule_check(context->db, &wish.request, error))
        return false;
    g_autofree char *time = when_describe(wish.when.due_at, wish.when.repeat, context->zone);
    intent->summary = g_strconcat("set a reminder for ", time, NULL);
    reminder_intent_describe(intent, wish.recipient, wish.request.text);
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_auto(Wish) wish = {0};
    if (!read_wish(context, &wish, error))
        return false;
    if (wish.recipient && !text_is(wish.recipient->key, context->intent->target))
        return fail(error, "the recipient has changed");
    if (!(result->text = schedule_set(context->db, &wish.request, clock_now(), error)))
        return false;
    int64_t id = schedule_id(context->db, &wish.request);
    g_autoptr(Reminder) stored = reminder_get(context->db, id);
    result->receipt = reminder_receipt(result->text, stored ? stored->text : wish.request.text,
                                       wish.recipient ? argument_text(context, "for") : NULL);
    result->thing = g_strdup_printf("%" G_GINT64_FORMAT, id);
    return true;
}

static char *normalize_target(const ToolContext *context, const char *target)
{
    g_autoptr(Chat) chat = find_chat(context, target, NULL);
    return chat ? g_strdup(chat->key) : NULL;
}

static const ToolParameter parameters[] = {
    {"text", "string", true},
    {"at", "string", true, "Local [YYYY-MM-DDT]HH:MM, friday 17:00, +20m"},
    {"repeat", "string", false, "If asked: daily, 2h, RRULE"},
    {"for", "string", false, "Someone else"},
    {0},
};

#define DESCRIPTION "Send a reminder later."

const Tool set_reminder_tool = {
    .name = "set_reminder",
    .description = DESCRIPTION,
    .planner_hint =
        "to remind at some time. Target: " PLAN_MYSELF " for the owner, else the other person.",
    .guest_description = DESCRIPTION,
    .parameters = parameters,
    .is_transactional = true,
    .effect = EFFECT_REMINDER,
    .skill_permissions = "*",
    .job = {true, .words = "set reminders"},
    .undo = schedule_undo_turn,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
