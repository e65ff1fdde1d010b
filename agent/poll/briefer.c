#include "poll/briefer.h"

#include "base/log.h"
#include "base/text.h"
#include "calendar/show.h"
#include "mail/search.h"
#include "outbox/reply.h"
#include "schedule/briefing.h"
#include "store/zone.h"

typedef struct {
    Run *run;
    const Settings *settings;
    int64_t chat_id, due_at;
    char *news, *taint;
    bool was_cancelled;
} Briefing;

static char *todays_events(Briefing *briefing, Db *db, GCancellable *cancel)
{
    g_autoptr(GTimeZone) zone = zone_get(db, briefing->settings);
    g_autoptr(Account) account = account_new(briefing->settings, db, cancel);
    int64_t today = clock_start_of_day(briefing->due_at, zone);
    g_autoptr(Agenda) agenda =
        agenda_read(account, (Period){today, clock_days_on(today, 1, zone)}, zone);
    if (agenda->events->len || agenda->gaps->len)
        briefing->taint = g_strdup(CALENDAR_TAINT);
    return show_day(agenda);
}

static void gather_news(G_GNUC_UNUSED Channel *channel, GCancellable *cancel, void *data)
{
    Briefing *briefing = data;
    const Settings *settings = briefing->settings;
    g_autoptr(Db) db = db_open(settings->state, NULL);
    if (!db) {
        briefing->news = g_strdup("The calendar and the mail could not be looked at.");
        return;
    }
    g_autofree char *events =
        calendar_is_set_up(settings) ? todays_events(briefing, db, cancel) : NULL;
    g_autofree char *line =
        g_cancellable_is_cancelled(cancel) ? NULL : mail_briefing_line(settings, db);
    g_autofree char *mail = text_as_markdown(line ? line : "");
    briefing->news = g_strconcat(events ? events : "", events && line ? "\n\n" : "", mail, NULL);
    briefing->was_cancelled = g_cancellable_is_cancelled(cancel);
}

static void send_briefing(void *data)
{
    g_autofree Briefing *briefing = data;
    g_autofree char *news = briefing->news, *taint = briefing->taint;
    Run *run = briefing->run;
    run->is_gathering_news &= !news;
    g_autoptr(Transaction) transaction = db_begin(run->db);
    g_autoptr(GTimeZone) zone = zone_get(run->db, run->settings);
    g_autoptr(Chat) chat = chat_get(run->db, briefing->chat_id);
    if (!chat || briefing->was_cancelled)
        return;
    g_autofree char *text =
        briefing_take(run->db, run->settings, chat, news, zone, briefing->due_at, &taint);
    /* Names are other people's words, so the history keeps the chats' keys. */
    g_autofree char *shown = chats_label_keys_in_markdown(run->db, text);
    reply_queue(run->db, run->settings, chat,
                &(OwnMessage){.text = text,
                              .taint = taint,
                              .in_history = true,
                              .is_scheduled = true,
                              .shown = shown});
    if (db_commit(transaction, NULL))
        log_info("  the daily briefing is due");
}

void briefer_start(Run *run, ChannelThread *thread, const Chat *chat, bool is_first_owner,
                   int64_t now)
{
    Briefing briefing = {run, run->settings, chat->id, now};
    if (!is_first_owner || !(calendar_is_set_up(run->settings) || mail_is_set_up(run->settings))) {
        send_briefing(g_memdup2(&briefing, sizeof briefing));
        return;
    }
    if (!run->is_gathering_news)
        channel_thread_start_task(thread, gather_news, send_briefing,
                                  g_memdup2(&briefing, sizeof briefing));
    run->is_gathering_news = run->has_work = true;
}
