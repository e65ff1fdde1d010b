#include "schedule/briefing.h"

#include "base/text.h"
#include "schedule/recurrence.h"
#include "schedule/schedule.h"
#include "store/people.h"
#include "store/recap.h"
#include "store/variables.h"

#define MAX_ACTIONS 8
#define LINE_BYTES 200

static char *last_day_variable(const Chat *chat)
{
    return g_strdup_printf("briefing.day.%" G_GINT64_FORMAT, chat->id);
}

int64_t briefing_due_at(Db *db, const Settings *settings, const Chat *chat, GTimeZone *zone,
                        int64_t now)
{
    g_autofree char *today = clock_format(now, zone, "%F");
    g_autofree char *variable = last_day_variable(chat);
    g_autofree char *last_day = variable_text(db, variable);
    g_autofree char *start = g_strconcat(today, "T", settings->briefing_time, NULL);
    int64_t todays = recurrence_moment(start, zone);
    return text_is(last_day, today) ? recurrence_next(start, "FREQ=DAILY", zone, todays) : todays;
}

static void append_markdown_line(GString *text, const char *plain)
{
    g_autofree char *line = text_one_line(plain, LINE_BYTES);
    text_append_escaped(text, "%s", line);
}

static void append_today(GString *text, Db *db, const Settings *settings, const Chat *chat,
                         GTimeZone *zone, int64_t today, char **taint)
{
    int64_t tomorrow = clock_days_on(today, 1, zone);
    g_autoptr(GPtrArray) pending = schedule_seen_by(db, settings, chat->id, false);
    int count = 0;
    ARRAY_EACH (const Reminder, reminder, pending) {
        if (reminder->due_at < today || reminder->due_at >= tomorrow || reminder->permissions ||
            !person_has_chat(db, settings, chat, reminder->chat_id))
            continue;
        g_autofree char *time = clock_format(reminder->due_at, zone, "%H:%M");
        g_string_append(text, count ? "" : "Reminders:\n\n");
        g_string_append_printf(text, "%d. %s ", ++count, time);
        append_markdown_line(text, reminder->text);
        g_string_append_printf(text, " (#%" G_GINT64_FORMAT ")\n", reminder->id);
        if (!*taint)
            *taint = g_strdup(reminder->taint);
    }
    if (!count)
        g_string_append(text, "No reminders today.\n");
}

static void append_yesterday(GString *text, Db *db, const char *chat_ids, int64_t from,
                             int64_t until)
{
    int64_t requests = recap_requests(db, chat_ids, from, until);
    g_auto(GStrv) actions = recap_actions(db, chat_ids, from, until);
    guint count = g_strv_length(actions);
    /* That need not have been a quiet day: the machine may have been off. */
    if (!requests && !count)
        return;
    g_string_append_printf(text, "\nYesterday I answered %" G_GINT64_FORMAT " request%s%s",
                           requests, requests == 1 ? "" : "s", count ? ", and did this:\n" : ".");
    for (guint i = 0; i < MIN(count, MAX_ACTIONS); i++) {
        g_string_append(text, "\n- ");
        append_markdown_line(text, actions[i]);
    }
    if (count > MAX_ACTIONS)
        g_string_append_printf(text, "\n- and %u more", count - MAX_ACTIONS);
}

char *briefing_take(Db *db, const Settings *settings, const Chat *chat, const char *news,
                    GTimeZone *zone, int64_t now, char **taint)
{
    g_autofree char *day = clock_format(now, zone, "%F");
    g_autoptr(GPtrArray) chats = person_chats(db, settings, chat);
    for (guint i = 0; i < chats->len; i++) {
        g_autofree char *variable = last_day_variable(chats->pdata[i]);
        variable_set_text(db, variable, day);
    }

    int64_t today = clock_start_of_day(now, zone);
    g_autofree char *heading = clock_format(now, zone, "**Briefing for %A %-d %B**\n\n");
    g_autoptr(GString) text = g_string_new(heading);
    if (text_is_set(news))
        g_string_append_printf(text, "%s\n\n", news);
    append_today(text, db, settings, chat, zone, today, taint);
    g_autofree char *chat_ids = person_chat_ids(db, settings, chat);
    append_yesterday(text, db, chat_ids, clock_days_on(today, -1, zone), today);
    return g_strchomp(text_take(&text));
}
