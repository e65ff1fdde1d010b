/* What a calendar brings: a stranger's invitation, which is listed, changed and written back. */
#include "target.h"

#include "base/clock.h"
#include "calendar/attendees.h"
#include "calendar/move.h"
#include "calendar/show.h"

#include <string.h>

#define NOW INT64_C(1802282400000) /* Wednesday 10 February 2027. */
#define EVENT(lines) "BEGIN:VEVENT\nUID:a\nSUMMARY:Café\\nid=9\n" lines "END:VEVENT\n"
#define CALENDAR(parts) "BEGIN:VCALENDAR\n" parts "END:VCALENDAR\n"

static guint count_events(const Input *input, const Period *sieve, GTimeZone *zone)
{
    g_autoptr(icalcomponent) calendar = ics_parse(input->text, strlen(input->text), sieve, NULL);
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    EventSearch search = {{NOW, NOW + 30 * DAY_MS}, zone, .deadline = NEVER, .events = events};
    if (calendar)
        events_find(&search, calendar, NULL, NULL);
    for (guint i = 0; i < events->len; i++) {
        const Event *event = events->pdata[i];
        g_autofree char *line = show_event(event, zone);
        assert_utf8(line);
        g_assert_null(strchr(line, '\n'));
        g_assert_true(event->start < search.period.until && event->end >= search.period.from);
    }
    return events->len;
}

DEFINE_TARGET(
    invitation,
    CALENDAR(EVENT("DTSTART;TZID=Europe/Lisbon:20260105T090000\nDURATION:PT1H\n"
                   "RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20280101T000000Z\nEXDATE:20270215T090000Z\n")
                 EVENT("RECURRENCE-ID:20270222T090000Z\nDTSTART:20270223T100000Z\n")),
    CALENDAR(EVENT("DTSTART;VALUE=DATE:19550228\nRRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=-1\n"
                   "ORGANIZER:mailto:a@x.org\nATTENDEE;PARTSTAT=DECLINED:mailto:me@x.org\n")),
    CALENDAR("BEGIN:VTIMEZONE\nTZID:Own\nBEGIN:STANDARD\nDTSTART:16010101T030000\n"
             "TZOFFSETTO:+0100\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\nEND:STANDARD\n"
             "END:VTIMEZONE\n" EVENT("DTSTART;TZID=Own:20270211T090000\n"
                                     "RDATE;VALUE=PERIOD:20270212T090000Z/PT1H\n")))
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/New_York");
    count_events(input, NULL, zone);
    count_events(input, &(Period){NOW, NOW + 30 * DAY_MS}, zone);

    icalcomponent *calendar = ics_parse(input->text, strlen(input->text), NULL, NULL);
    char *own[] = {(char *)"me@x.org", NULL};
    g_autoptr(Draft) draft = calendar ? draft_new(calendar, NULL, zone, own, NOW) : NULL;
    if (!draft || !draft->target || draft_start(draft, NOW) == NEVER)
        return;
    attendees_remove_others(draft, false);
    g_autoptr(GPtrArray) told = g_ptr_array_new_with_free_func(g_free);
    attendees_add_told(draft, told);
    g_assert_cmpuint(told->len, ==, 0);
    move_event(draft, "2027-02-16T20:00", NULL, NULL, NULL);
    g_autofree char *text = draft_finish(draft, true);
    assert_utf8(text);
}
