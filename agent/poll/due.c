#include "poll/due.h"

#include "base/log.h"
#include "base/text.h"
#include "outbox/reply.h"
#include "schedule/briefing.h"
#include "schedule/schedule.h"
#include "store/turns.h"
#include "store/zone.h"

#define LATE_AFTER_MS (5 * MINUTE_MS)

static void send_reminder(Db *db, const Settings *settings, const Chat *chat,
                          const Reminder *reminder, GTimeZone *zone, int64_t now)
{
    g_autofree char *words = text_as_markdown(reminder->text);
    g_autofree char *lateness =
        now - reminder->due_at > LATE_AFTER_MS
            ? clock_format(reminder->due_at, zone, " (late: it was due %A %-d %B at %H:%M)")
            : g_strdup("");
    g_autofree char *text = g_strdup_printf("⏰ Reminder%s: %s", lateness, words);
    reply_queue(
        db, settings, chat,
        &(OwnMessage){
            .text = text, .taint = reminder->taint, .in_history = true, .is_scheduled = true});
    log_info("  reminder #%" G_GINT64_FORMAT " is due", reminder->id);
}

static bool is_unfinished(Db *db, const Reminder *job)
{
    g_autoptr(GPtrArray) turns = turns_open(db, job->chat_id);
    for (guint i = 0; i < turns->len; i++)
        if (((const Turn *)turns->pdata[i])->id == job->job_turn)
            return true;
    return false;
}

static void start_job(Db *db, const Settings *settings, const Chat *chat, Reminder *job,
                      int64_t now)
{
    /* Its permissions were an owner's to give, and end when the chat stops being one's. */
    if (!chat_is_owners(chat, settings) || chat_is_listen_only(chat, settings) ||
        is_unfinished(db, job))
        return;
    g_autoptr(Turn) last = job->watch_url ? turn_get(db, job->job_turn) : NULL;
    job->is_page_down |= last && text_is(last->state, "failed") && !last->input;
    job->is_failing = last && text_is(last->state, "failed") && last->input;
    if (last && last->input && !text_is(last->state, "done"))
        job_rewind_watch(db, job->id);
    job->job_turn = turn_add(db, &(Turn){.chat_id = chat->id,
                                         .kind = "job",
                                         .request = job->text,
                                         .taint = job->taint,
                                         .plan = job->permissions,
                                         .created_at = now});
}

static void fire(Db *db, const Settings *settings, int64_t id, GTimeZone *zone, int64_t now)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    /* Read again under the lock: another process may have cancelled or fired it. */
    g_autoptr(Reminder) reminder = schedule_find(db, 0, id, NULL);
    g_autoptr(Chat) chat = reminder ? chat_get(db, reminder->chat_id) : NULL;
    if (!chat || reminder->due_at > now)
        return;
    if (reminder->permissions)
        start_job(db, settings, chat, reminder, now);
    else
        send_reminder(db, settings, chat, reminder, zone, now);
    reminder->fired_at = now;
    schedule_advance(db, reminder, zone, now);
    db_commit(transaction, NULL);
}

/* The chat that gets the briefing, if there is to be one and the chat is on this channel. */
static Chat *briefed_chat(Db *db, const Settings *settings, const char *channel)
{
    g_autoptr(Chat) chat = settings->briefing_time ? reply_owner_chat(db, settings, NULL) : NULL;
    return chat && text_is(chat->channel, channel) ? g_steal_pointer(&chat) : NULL;
}

static void send_briefing(Db *db, const Settings *settings, const Chat *chat, GTimeZone *zone,
                          int64_t now)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autofree char *taint = NULL;
    g_autofree char *text = briefing_take(db, settings, zone, now, &taint);
    reply_queue(
        db, settings, chat,
        &(OwnMessage){.text = text, .taint = taint, .in_history = true, .is_scheduled = true});
    if (db_commit(transaction, NULL))
        log_info("  the daily briefing is due");
}

/* TIMEZONE, or the machine's zone, can change between runs. */
static void follow_zone(Db *db, GTimeZone *zone, int64_t now)
{
    g_autoptr(GPtrArray) strays = reminders_outside_zone(db, g_time_zone_get_identifier(zone), now);
    if (!strays->len)
        return;
    g_autoptr(Transaction) transaction = db_begin(db);
    schedule_follow_zone(db, zone, now);
    db_commit(transaction, NULL);
}

void due_fire(Db *db, const Settings *settings, const char *channel, int64_t now)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    follow_zone(db, zone, now);
    g_autoptr(Chat) briefed = briefed_chat(db, settings, channel);
    if (briefed && briefing_due_at(db, settings, zone, now) <= now)
        send_briefing(db, settings, briefed, zone, now);
    g_autoptr(GPtrArray) due = reminders_due(db, channel, now);
    for (guint i = 0; i < due->len; i++)
        fire(db, settings, ((const Reminder *)due->pdata[i])->id, zone, now);
}

int64_t due_next(Db *db, const Settings *settings, const char *channel, int64_t now)
{
    int64_t reminder_at = reminders_next_due(db, channel);
    g_autoptr(Chat) briefed = briefed_chat(db, settings, channel);
    if (!briefed)
        return reminder_at;
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    int64_t briefing_at = briefing_due_at(db, settings, zone, now);
    return MIN(reminder_at, briefing_at);
}
