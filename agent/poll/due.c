#include "poll/due.h"

#include "base/log.h"
#include "base/text.h"
#include "channels/reply_period.h"
#include "outbox/reply.h"
#include "poll/briefer.h"
#include "schedule/briefing.h"
#include "schedule/recurrence.h"
#include "schedule/schedule.h"
#include "store/people.h"
#include "store/restore.h"
#include "store/turns.h"
#include "store/zone.h"

#define LATE_AFTER_MS (5 * MINUTE_MS)

static char *describe_lateness(const Reminder *reminder, GTimeZone *zone, int64_t now)
{
    if (now - reminder->due_at <= LATE_AFTER_MS)
        return g_strdup("");
    g_autofree char *due = clock_format(reminder->due_at, zone, "%A %-d %B at %H:%M");
    bool is_due_again = reminder->repeat && recurrence_next(reminder->start, reminder->repeat, zone,
                                                            reminder->due_at) <= now;
    return g_strdup_printf(" (late: it was due %s%s)", due,
                           is_due_again ? ", and again since" : "");
}

static void send_reminder(Db *db, const Settings *settings, const Chat *chat,
                          const Reminder *reminder, GTimeZone *zone, int64_t now)
{
    g_autofree char *words = text_as_markdown(reminder->text);
    g_autofree char *lateness = describe_lateness(reminder, zone, now);
    g_autoptr(Chat) from = chat_get(db, reminder->from_chat_id);
    g_autofree char *name = from ? person_name(db, settings, from) : NULL;
    g_autofree char *sender = text_as_markdown(name ? name : from ? chat_label(from) : "");
    g_autofree char *text =
        g_strdup_printf("⏰ Reminder%s%s%s: %s", from ? " from " : "", sender, lateness, words);
    reply_queue(db, settings, chat,
                &(OwnMessage){.text = text,
                              .taint = reminder->taint,
                              .in_history = true,
                              .is_scheduled = true,
                              .topic = reminder->topic});
}

static bool is_unfinished(Db *db, const Reminder *job)
{
    g_autoptr(Turn) last = turn_get(db, job->job_turn);
    return last && (last->state == TURN_PENDING || last->state == TURN_RUNNING ||
                    last->state == TURN_WAITING);
}

static void start_job(Db *db, const Settings *settings, const Chat *chat, Reminder *job)
{
    /* Its permissions were an owner's to give, and end when the chat stops being one's. */
    if (!chat_is_owners(chat, settings) || chat_is_listen_only(chat, settings) ||
        is_unfinished(db, job))
        return;
    g_autoptr(Turn) last = job->watch_url ? turn_get(db, job->job_turn) : NULL;
    job->is_page_down |= last && last->state == TURN_FAILED && !last->input;
    job->is_failing = last && last->state == TURN_FAILED && last->input;
    if (last && last->input && last->state != TURN_DONE)
        job_rewind_watch(db, job->id);
    job->job_turn = turn_add(db, &(Turn){.chat_id = chat->id,
                                         .kind = "job",
                                         .request = job->text,
                                         .taint = job->taint,
                                         .plan = job->permissions,
                                         .created_at = clock_now()});
}

static void give_up(Db *db, const Settings *settings, const Chat *chat, const Chat *phone,
                    Reminder *reminder, GTimeZone *zone)
{
    g_autoptr(Chat) from = chat_get(db, reminder->from_chat_id);
    g_autofree char *line = schedule_describe(reminder, zone);
    g_autofree char *text =
        g_strdup_printf("I no longer write to %s, so I cancelled this %s, which was due there: %s",
                        chat_label(chat), schedule_noun(reminder), line);
    g_autofree char *markdown = text_as_markdown(text);
    bool tells_sender = from && from->allowed_at && !from->is_local;
    reply_say(db, settings, tells_sender ? from : phone, markdown);
    schedule_cancel(db, reminder, 0);
}

/* What was set in the terminal goes to the phone, and to the terminal too while that is open. */
static void deliver(Db *db, const Settings *settings, const Chat *chat, const Chat *phone,
                    const char *channel, Reminder *reminder, GTimeZone *zone, int64_t now)
{
    const Chat *first = phone && !text_is(chat->channel, channel) ? phone : chat;
    if (reminder->permissions) {
        start_job(db, settings, first, reminder);
    } else {
        send_reminder(db, settings, first, reminder, zone, now);
        if (phone && first->is_local)
            send_reminder(db, settings, phone, reminder, zone, now);
        log_info("  reminder #%" G_GINT64_FORMAT " is due", reminder->id);
    }
    reminder->fired_at = now;
    schedule_advance(db, reminder, zone, now);
}

static void fire(Db *db, const Settings *settings, const Chat *phone, const char *channel,
                 int64_t id, GTimeZone *zone, int64_t now)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    /* Read again under the lock: another process may have cancelled or fired it. */
    g_autoptr(Reminder) reminder = schedule_find(db, 0, id, NULL);
    g_autoptr(Chat) chat = reminder ? chat_get(db, reminder->chat_id) : NULL;
    if (!chat || reminder->due_at > now)
        return;
    if (phone && (!chat->allowed_at || chat_is_listen_only(chat, settings)))
        give_up(db, settings, chat, phone, reminder, zone);
    else
        deliver(db, settings, chat, phone, channel, reminder, zone, now);
    db_commit(transaction, NULL);
}

/* A briefing that had to wait for its reader would arrive on the wrong day. */
static bool can_be_reached(Db *db, const Person *person)
{
    ARRAY_EACH (const Chat, chat, person->chats)
        if (!chat->is_local && reply_period_is_open(db, chat))
            return true;
    return false;
}

/* The chat that gets a person's briefing, if there is to be one and the chat is on this channel. */
static const Chat *briefed_chat(const Person *person, const Settings *settings, const char *channel)
{
    const Chat *chat = settings->briefing_time ? person_phone(person, settings) : NULL;
    return chat && text_is(chat->channel, channel) ? chat : NULL;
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

static bool is_due(Run *run, int64_t lead_ms, int64_t time)
{
    return time != NEVER && run_is_due(run, time - lead_ms);
}

void due_tend(Run *run, ChannelThread *thread)
{
    Db *db = run->db;
    const Settings *settings = run->settings;
    const char *channel = channel_thread_ops(thread)->name;
    if (restore_is_undated(db) || channel_thread_is_stale(thread))
        return;
    /* A service's clock is the right one, and the times that people name count from its stamps. */
    bool lacks_time = channel_thread_lacks_time(thread);
    int64_t lead_ms = channel_thread_clock_lead(thread), now = run->now + lead_ms;
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    follow_zone(db, zone, now);
    g_autoptr(GPtrArray) people = people_list(db, settings);
    for (guint i = 0; i < people->len; i++) {
        const Chat *chat = briefed_chat(people->pdata[i], settings, channel);
        int64_t due_at = chat ? briefing_due_at(db, settings, chat, zone, now) : NEVER;
        if (!is_due(run, lead_ms, due_at) || due_at < restore_time(db) ||
            !can_be_reached(db, people->pdata[i]))
            continue;
        if (lacks_time)
            run->has_work = true;
        else
            briefer_start(run, thread, chat, i == 0, now);
    }
    const Chat *phone = people->len ? person_phone(people->pdata[0], settings) : NULL;
    g_autoptr(GPtrArray) due = reminders_due(db, channel, phone != NULL, now);
    /* A run that stays listens, and so learns the time. */
    run->has_work |= lacks_time && due->len;
    for (guint i = 0; !lacks_time && i < due->len; i++)
        fire(db, settings, phone, channel, ((const Reminder *)due->pdata[i])->id, zone, now);
    is_due(run, lead_ms, reminders_next_due(db, channel, phone != NULL));
}
