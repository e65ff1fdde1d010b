#include "poll/news.h"

#include "base/clock.h"
#include "base/text.h"
#include "calendar/show.h"
#include "mail/search.h"
#include "store/zone.h"

bool news_is_set_up(const Settings *settings)
{
    return calendar_is_set_up(settings) || mail_is_set_up(settings);
}

static char *todays_events(const Settings *settings, Db *db, int64_t now, GCancellable *cancel,
                           char **taint)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autoptr(Account) account = account_new(settings, db, cancel);
    int64_t today = clock_start_of_day(now, zone);
    g_autoptr(Agenda) agenda =
        agenda_read(account, (Period){today, stamp_shift(today, DAY_MS, zone)}, zone);
    if (agenda->events->len || agenda->gaps->len)
        *taint = g_strdup(CALENDAR_TAINT);
    return show_day(agenda);
}

char *news_gather(const Settings *settings, int64_t now, GCancellable *cancel, char **taint)
{
    g_autoptr(Db) db = db_open(settings->state, NULL);
    if (!db)
        return g_strdup("The calendar and the mail could not be looked at.");
    g_autofree char *events =
        calendar_is_set_up(settings) ? todays_events(settings, db, now, cancel, taint) : NULL;
    g_autofree char *line =
        g_cancellable_is_cancelled(cancel) ? NULL : mail_briefing_line(settings, db);
    g_autofree char *mail = text_as_markdown(line ? line : "");
    return g_strconcat(events ? events : "", events && line ? "\n\n" : "", mail, NULL);
}
