/* /reminders, /remind and /timezone. */
#include "base/clock.h"
#include "base/text.h"
#include "inbox/commands/command.h"
#include "schedule/said_at.h"
#include "schedule/schedule.h"
#include "schedule/zone_names.h"
#include "store/people.h"
#include "store/zone.h"
#include "tools/shared/reminder_intent.h"

#include <string.h>

#define DEFAULT_SNOOZE "10m"
#define REMINDERS_USAGE "[cancel N | snooze [N] [30m] | all]"
#define REMIND_EXAMPLES                                                                            \
    "Try /remind in 20 minutes check the oven, /remind call Rui tomorrow at 6pm or /remind every " \
    "Monday and Thursday at 8:00 bins"

extern const Tool set_reminder_tool, change_reminder_tool, cancel_reminder_tool;

/* Ends a command that makes a change. Takes its plain receipt, which is NULL after a failure. */
static char *finish(const CommandCall *call, Transaction *transaction, char *taken, GError **error)
{
    g_autofree char *receipt = taken;
    if (!receipt || !db_commit(transaction, error))
        return NULL;
    g_autofree char *markdown = text_as_markdown(receipt);
    return g_strconcat(markdown, call->is_guest ? "" : " · /undo", NULL);
}

/* The owner reaches the reminders of every chat; a guest, those of their own. */
static int64_t reach(const CommandCall *call)
{
    return call->is_guest ? call->chat->id : 0;
}

/* Another owner's may be a surprise, so it is listed only when asked for. */
static bool is_others(const CommandCall *call, const Reminder *reminder)
{
    g_autoptr(Chat) chat = chat_get(call->db, reminder->chat_id);
    return chat && chat_is_owners(chat, call->settings) &&
           !person_has_chat(call->db, call->settings, call->chat, chat->id) &&
           !person_has_chat(call->db, call->settings, call->chat, reminder->from_chat_id);
}

static char *list(const CommandCall *call, bool wants_all, GTimeZone *zone)
{
    g_autoptr(GPtrArray) pending = reminders_pending(call->db, reach(call));
    for (guint i = pending->len; !wants_all && i-- > 0;)
        if (is_others(call, pending->pdata[i]))
            g_ptr_array_remove_index(pending, i);
    if (!pending->len)
        return g_strdup("No reminders are set.");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Times are in %s.\n", g_time_zone_get_identifier(zone));
    ARRAY_EACH (const Reminder, reminder, pending) {
        g_autofree char *line = schedule_describe(reminder, zone);
        g_autoptr(Chat) chat = chat_get(call->db, reminder->chat_id);
        bool is_elsewhere = chat && chat->id != call->chat->id;
        g_autofree char *placed =
            is_elsewhere
                ? g_strdup_printf(
                      "%s (%s %s%s)", line,
                      reminder->from_chat_id && chat->id != reminder->from_chat_id ? "for" : "in",
                      chat_label(chat), chat->allowed_at ? "" : ", which is no longer allowed")
                : g_strdup(line);
        g_autofree char *markdown = text_as_markdown(placed);
        g_string_append_printf(text, "\n- %s", markdown);
    }
    return text_take(&text);
}

/* Reads "3" or "#3", and moves past it. 0 when there is none. */
static int64_t take_number(const char **text)
{
    char *end = NULL;
    int64_t number = g_ascii_strtoll(*text + (**text == '#'), &end, 10);
    if (number <= 0 || !strchr(" ,", *end))
        return 0;
    *text = end + strspn(end, " ,");
    return number;
}

static char *cancel(const CommandCall *call, const char *numbers, GTimeZone *zone, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(call->db);
    int64_t turn_id = command_record(call, &cancel_reminder_tool);
    g_autoptr(GString) text = g_string_new(NULL);
    do {
        int64_t id = take_number(&numbers);
        if (!id) {
            fail(error, "say which by its number: /reminders cancel 3");
            return NULL;
        }
        g_autoptr(Reminder) reminder = schedule_find(call->db, reach(call), id, error);
        if (!reminder)
            return NULL;
        schedule_cancel(call->db, reminder, turn_id);
        g_autofree char *line = schedule_describe(reminder, zone);
        g_string_append_printf(text, "%sCancelled %s", text->len ? "\n" : "", line);
    } while (*numbers);
    return finish(call, transaction, text_take(&text), error);
}

/* "30m", "for an hour", "until tomorrow 9am". */
static bool read_snooze(const char *typed, GTimeZone *zone, int64_t now, When *when, GError **error)
{
    if (g_str_has_prefix(typed, "for ") || g_str_has_prefix(typed, "until "))
        typed = strchr(typed, ' ') + 1;
    g_autofree char *length = g_strconcat("in ", *typed ? typed : DEFAULT_SNOOZE, NULL);
    when_clear(when);
    if (when_parse(length, NULL, zone, now, when, NULL))
        return true;
    when_clear(when);
    return when_parse(typed, NULL, zone, now, when, error);
}

static char *snooze(const CommandCall *call, const char *rest, GTimeZone *zone, GError **error)
{
    int64_t now = said_at_message(call->db, call->message_id);
    g_auto(When) when = {0};
    /* In "10 minutes" the number is no reminder's. */
    int64_t id = read_snooze(rest, zone, now, &when, NULL) ? 0 : take_number(&rest);
    if (!read_snooze(rest, zone, now, &when, error))
        return NULL;
    g_autoptr(Reminder) reminder =
        id ? reminder_get(call->db, id) : reminder_last_fired(call->db, call->chat->id);
    if (!reminder || (call->is_guest && reminder->chat_id != call->chat->id)) {
        fail(error, id ? "there is no such reminder here" : "no reminder has come here lately");
        return NULL;
    }
    g_autoptr(Transaction) transaction = db_begin(call->db);
    int64_t turn_id = command_record(call, &change_reminder_tool);
    g_autofree char *outcome =
        schedule_snooze(call->db, reminder, &when, zone, call->is_guest, turn_id, now, error);
    return finish(call, transaction,
                  outcome ? reminder_receipt(outcome, reminder->text, NULL) : NULL, error);
}

static char *run_reminders(const CommandCall *call, GError **error)
{
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    g_autofree char *argument = g_ascii_strdown(call->argument, -1);
    size_t length = strcspn(argument, " ");
    g_autofree char *verb = g_strndup(argument, length);
    const char *rest = argument + length + strspn(argument + length, " ");
    if (!*verb || text_is(verb, "list") || text_is(verb, "all"))
        return list(call, text_is(verb, "all"), zone);
    if (text_is(verb, "cancel") || text_is(verb, "delete"))
        return cancel(call, rest, zone, error);
    if (text_is(verb, "snooze"))
        return snooze(call, rest, zone, error);
    fail(error, "use /reminders " REMINDERS_USAGE);
    return NULL;
}

/* Such as "Rui to lock up at 21:00". */
static bool is_for_someone_else(const CommandCall *call)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(\\pL+) (?:to|that|at|in|on|every|tomorrow|tonight|today) ",
                             call->argument, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 2 ||
        g_regex_match_simple("^(me|us)$", parts[1], G_REGEX_CASELESS, 0))
        return false;
    g_autoptr(Chat) chat = chat_resolve(call->db, parts[1], NULL);
    return chat && !person_has_chat(call->db, call->settings, call->chat, chat->id);
}

/* Shows the text too, since only that tells how the sentence was split. */
static char *run_remind(const CommandCall *call, GError **error)
{
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    int64_t now = said_at_message(call->db, call->message_id);
    g_auto(When) when = {0};
    g_autofree char *text = when_split(call->argument, zone, now, &when, NULL);
    if (!*call->argument) {
        fail(error, "Say when and what. " REMIND_EXAMPLES);
        return NULL;
    }
    /* The model understands more times, and other people. */
    if (!text || is_for_someone_else(call)) {
        message_queue(call->db, call->message_id);
        return g_strdup("");
    }
    g_autoptr(Transaction) transaction = db_begin(call->db);
    ScheduleRequest request = {.chat_id = call->chat->id,
                               .turn_id = command_record(call, &set_reminder_tool),
                               .text = text,
                               .when = &when,
                               .zone = zone};
    g_autofree char *outcome = schedule_set(call->db, &request, now, error);
    return finish(call, transaction, outcome ? reminder_receipt(outcome, text, NULL) : NULL, error);
}

static char *run_timezone(const CommandCall *call, GError **error)
{
    g_autofree char *name = *call->argument ? zone_names_find(call->argument, error) : NULL;
    if (*call->argument && !name)
        return NULL;
    if (name)
        zone_set(call->db, call->settings, name);
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    int64_t now = clock_now();
    bool has_moved = schedule_follow_zone(call->db, zone, now) > 0;
    g_autofree char *time = clock_format(now, zone, "%A %H:%M");
    return g_strdup_printf("The time zone is %s%s, where it is %s.%s", name ? "now " : "",
                           g_time_zone_get_identifier(zone), time,
                           has_moved ? " Repeating reminders keep their time of day; those that "
                                       "come once keep their moment."
                                     : "");
}

const Command reminders_command = {.name = "reminders",
                                   .usage = REMINDERS_USAGE,
                                   .help = "List, cancel or snooze reminders and jobs",
                                   .run = run_reminders,
                                   .for_guests = true};

const Command remind_command = {
    .name = "remind", .usage = "<when> <text>", .help = "Set a reminder", .run = run_remind};

const Command timezone_command = {.name = "timezone",
                                  .usage = "[city]",
                                  .help = "Show or change the time zone",
                                  .run = run_timezone,
                                  .way_back = "Give /timezone the earlier city."};
