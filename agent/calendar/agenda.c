#include "calendar/agenda.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "net/fetch.h"
#include "net/url.h"
#include "store/events.h"
#include "store/health.h"

#include <string.h>

#define EXPANSION_MS (3 * SECOND_MS)

void agenda_free(Agenda *agenda)
{
    g_ptr_array_unref(agenda->events);
    g_string_free(agenda->gaps, true);
    g_string_free(agenda->names, true);
    g_free(agenda);
}

static HttpResponse *get_link(const Account *account, const char *link, GError **error)
{
    g_autofree char *url = g_ascii_strncasecmp(link, "webcal", strlen("webcal")) == 0
                               ? g_strconcat("https", strchr(link, ':'), NULL)
                               : g_strdup(link);
    FetchRequest request = {account->dav.settings, url, .is_configured = true,
                            .silence_ms = CALENDAR_SILENCE_MS, .cancel = account->dav.cancel};
    g_autoptr(HttpResponse) response = fetch_get(&request, NULL, error);
    if (!response || http_is_ok(response))
        return g_steal_pointer(&response);
    fail(error, "HTTP %ld%s", response->status,
         response->status == 401 ? "; a CalDAV server needs CALENDAR_USER" : "");
    return NULL;
}

static bool read_link(const Account *account, const char *link, EventSearch *search, GError **error)
{
    g_autoptr(HttpResponse) response = get_link(account, link, error);
    g_autoptr(icalcomponent) calendar =
        response ? ics_parse(response->body->str, response->body->len, &search->period, error)
                 : NULL;
    search->deadline = clock_deadline(EXPANSION_MS);
    if (calendar)
        events_find(search, calendar, NULL, NULL);
    return calendar != NULL;
}

/* A day wider, since the server does not know the zone of days and floating times. Repeats are
 * expanded here, since not every server does. */
static char *report_for(Period period)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *from = clock_format(period.from - DAY_MS, utc, "%Y%m%dT%H%M%SZ");
    g_autofree char *until = clock_format(period.until + DAY_MS, utc, "%Y%m%dT%H%M%SZ");
    return g_strdup_printf(
        "<?xml version='1.0' encoding='utf-8'?><c:calendar-query xmlns='DAV:' "
        "xmlns:c='urn:ietf:params:xml:ns:caldav'><prop><getetag/><c:calendar-data/></prop>"
        "<c:filter><c:comp-filter name='VCALENDAR'><c:comp-filter name='VEVENT'>"
        "<c:time-range start='%s' end='%s'/></c:comp-filter></c:comp-filter></c:filter>"
        "</c:calendar-query>",
        from, until);
}

static bool read_calendar(Account *account, const char *url, EventSearch *search, GError **error)
{
    g_autofree char *report = report_for(search->period);
    g_autoptr(xmlDoc) answer = dav_query(&account->dav, "REPORT", url, 1, report, error);
    g_autoptr(GPtrArray) responses = dav_all(xmlDocGetRootElement(answer), "response");
    search->deadline = clock_deadline(EXPANSION_MS);
    for (guint i = 0; i < responses->len; i++) {
        g_autofree char *link = dav_link(responses->pdata[i]);
        g_autofree char *tag = dav_text(dav_first(responses->pdata[i], "getetag"));
        g_autofree char *text = dav_text(dav_first(responses->pdata[i], "calendar-data"));
        g_autoptr(icalcomponent) calendar = text ? ics_parse(text, strlen(text), NULL, NULL) : NULL;
        if (calendar)
            events_find(search, calendar, link, tag);
        else
            search->unreadable += text != NULL;
    }
    return answer != NULL;
}

static void add_gap(Agenda *agenda, const char *what, const char *url, const GError *error)
{
    g_autofree char *host = url ? url_host(url) : NULL;
    g_autofree char *why = secret_redact(error->message);
    g_string_append_printf(agenda->gaps, "%s%s could not be read: %s.\n", what, host ? host : "",
                           why);
}

static void read_server(Account *account, EventSearch *search, Agenda *agenda)
{
    g_autoptr(GError) error = NULL;
    account_discover(account, &error);
    search->own_addresses = account->own_addresses;
    const cJSON *calendars = json_get(account->found, "calendars");
    JSON_EACH (calendar, calendars) {
        g_autoptr(GError) problem = NULL;
        agenda->calendars_read +=
            read_calendar(account, json_text(calendar, "url"), search, &problem);
        if (cJSON_GetArraySize(calendars) > 1)
            text_append_item(agenda->names, ", ", json_text(calendar, "name"));
        if (!problem)
            continue;
        g_clear_error(&error);
        error = g_steal_pointer(&problem);
        /* The others would only take as long to fail. */
        if (!error_is(error, ERROR_CLOSED) && !error_is(error, ERROR_FAILED))
            break;
    }
    if (error)
        add_gap(agenda, agenda->calendars_read ? "A calendar" : "The calendar", NULL, error);
    if (error_is(error, ERROR_CLOSED))
        account_forget(account);
}

Agenda *agenda_read(Account *account, Period period, GTimeZone *zone)
{
    const Settings *settings = account->dav.settings;
    Agenda *agenda = g_new(Agenda, 1);
    *agenda = (Agenda){period, zone, g_ptr_array_new_with_free_func((GDestroyNotify)event_free),
                       g_string_new(NULL), g_string_new(NULL)};
    EventSearch search = {period, zone, account->own_addresses, .events = agenda->events};
    if (calendar_has_server(settings))
        read_server(account, &search, agenda);
    for (char **url = settings->calendars; *url; url++) {
        g_autoptr(GError) error = NULL;
        if (calendar_is_link(settings, *url))
            agenda->calendars_read += read_link(account, *url, &search, &error);
        if (error)
            add_gap(agenda, "The calendar link at ", *url, error);
    }
    g_autofree char *problem = text_one_line(agenda->gaps->str, 500);
    if (!g_cancellable_is_cancelled(account->dav.cancel))
        health_record_use(account->db, HEALTH_CALENDAR, *problem ? problem : NULL);
    if (search.unreadable)
        g_string_append_printf(agenda->gaps,
                               "The time or repeat of %u event%s could not be read.\n",
                               search.unreadable, search.unreadable == 1 ? "" : "s");
    if (search.is_cut)
        g_string_append(agenda->gaps,
                        "There are too many events to work out, so some are missing.\n");
    events_sort(agenda->events);
    return agenda;
}

static bool has_words(const Event *event, GStrv words)
{
    g_autofree char *guests = g_strjoinv(" ", event->guests);
    g_autofree char *all =
        g_strjoin(" ", event->title, event->place ? event->place : "", guests,
                  event->notes ? event->notes : "", event->organizer ? event->organizer : "",
                  event->organizer ? "invitations invited" : NULL, NULL);
    g_autofree char *folded = text_fold(all);
    for (char **word = words; *word; word++)
        if (!strstr(folded, *word))
            return false;
    return true;
}

void agenda_filter(Agenda *agenda, const char *typed)
{
    g_autofree char *folded = text_fold(typed);
    g_auto(GStrv) words = g_strsplit_set(folded, " ,*\"", -1);
    for (guint i = agenda->events->len; i-- > 0;)
        if (!has_words(agenda->events->pdata[i], words))
            g_ptr_array_remove_index(agenda->events, i);
}

void agenda_number(Agenda *agenda, Db *db)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    ARRAY_EACH (Event, event, agenda->events)
        event->id = event->url ? event_mark_seen(db, event->url, event->tag) : 0;
    db_commit(transaction, NULL);
}
