#include "calendar/draft.h"

#include "base/array.h"
#include "base/text.h"
#include "schedule/recurrence.h"

#define LOOK_AHEAD_MS (400 * DAY_MS)

Draft *draft_new(icalcomponent *calendar, const char *uid, GTimeZone *zone, GStrv own_addresses,
                 int64_t now)
{
    if (!calendar) {
        calendar = icalcomponent_new_vcalendar();
        ics_add_heading(calendar);
        icalcomponent *event = icalcomponent_new_vevent();
        icalcomponent_set_uid(event, uid);
        icalcomponent_add_component(calendar, event);
    }
    Draft draft = {calendar, zones_new(calendar, zone), zone, own_addresses, now};
    g_autoptr(GPtrArray) events = ics_events(calendar);
    for (guint i = 0; i < events->len; i++)
        if (!ics_first(events->pdata[i], ICAL_RECURRENCEID_PROPERTY))
            draft.series = events->pdata[i];
    draft.target = draft.series || !events->len ? draft.series : events->pdata[0];
    return g_memdup2(&draft, sizeof draft);
}

void draft_free(Draft *draft)
{
    zones_free(draft->zones);
    icalcomponent_free(draft->calendar);
    g_free(draft);
}

bool draft_is_series(const Draft *draft)
{
    return draft->target == draft->series && (ics_first(draft->series, ICAL_RRULE_PROPERTY) ||
                                              ics_first(draft->series, ICAL_RDATE_PROPERTY));
}

static icalcomponent *split_off(Draft *draft, int64_t start)
{
    icalproperty *like = ics_first(draft->series, ICAL_DTSTART_PROPERTY);
    int64_t end = stamp_end(draft->zones, draft->series, start);
    icalcomponent *one = icalcomponent_new_clone(draft->series);
    ics_remove_all(one, ICAL_RRULE_PROPERTY);
    ics_remove_all(one, ICAL_RDATE_PROPERTY);
    ics_remove_all(one, ICAL_EXDATE_PROPERTY);
    ics_remove_all(one, ICAL_DURATION_PROPERTY);
    ics_put(one, stamp_write(draft->zones, ICAL_RECURRENCEID_PROPERTY, start, like));
    ics_put(one, stamp_write(draft->zones, ICAL_DTSTART_PROPERTY, start, like));
    if (end > start)
        ics_put(one, stamp_write(draft->zones, ICAL_DTEND_PROPERTY, end, like));
    icalcomponent_add_component(draft->calendar, one);
    return one;
}

int64_t draft_find_time(const Draft *draft, const char *occurrence, GError **error)
{
    Stamp first = stamp_start(draft->zones, draft->target);
    g_autofree char *wall = g_strconcat(occurrence, first.is_day ? "T00:00" : "", NULL);
    int64_t start = recurrence_moment(wall, first.zone);
    g_autoptr(GArray) starts =
        draft_is_series(draft) && start != NEVER
            ? event_starts(draft->zones, draft->series, (Period){start, start + 1})
            : NULL;
    if (starts && starts->len)
        return start;
    fail(error, "the event does not come at that time; take the id from list_events");
    return NEVER;
}

bool draft_choose(Draft *draft, const char *occurrence, GError **error)
{
    g_autoptr(GPtrArray) events = ics_events(draft->calendar);
    for (guint i = 0; i < events->len; i++) {
        Stamp original = stamp_original(draft->zones, events->pdata[i]);
        g_autofree char *name = event_occurrence_name(draft->zones, draft->series, original);
        if (original.at != NEVER && text_is(name, occurrence)) {
            draft->target = events->pdata[i];
            return true;
        }
    }
    int64_t start = draft_find_time(draft, occurrence, error);
    if (start != NEVER)
        draft->target = split_off(draft, start);
    return start != NEVER;
}

int64_t draft_start(const Draft *draft, int64_t after)
{
    int64_t first = stamp_start(draft->zones, draft->target).at;
    g_autoptr(GArray) starts =
        draft_is_series(draft) && !draft->counts_from_first
            ? event_starts(draft->zones, draft->series, (Period){after, after + LOOK_AHEAD_MS})
            : NULL;
    int64_t next = NEVER;
    for (guint i = 0; starts && i < starts->len; i++)
        next = MIN(next, g_array_index(starts, int64_t, i));
    return next == NEVER || first == NEVER ? first : next;
}

Event *draft_describe(const Draft *draft)
{
    return event_new(draft->zones, draft->target, draft_start(draft, draft->now),
                     draft->own_addresses);
}

GPtrArray *draft_concerned(const Draft *draft)
{
    if (draft->target == draft->series)
        return ics_events(draft->calendar);
    GPtrArray *one = g_ptr_array_new();
    g_ptr_array_add(one, draft->target);
    return one;
}

static char *text_of(icalcomponent *event, icalproperty_kind kind)
{
    icalproperty *property = ics_first(event, kind);
    return property ? icalproperty_get_value_as_string_r(property) : NULL;
}

/* A time of the series that has a text of its own keeps it. */
void draft_set_text(Draft *draft, icalproperty_kind kind, const char *text)
{
    g_autofree char *old = text_of(draft->target, kind);
    g_autoptr(GPtrArray) events = draft_concerned(draft);
    for (guint i = 0; text && i < events->len; i++) {
        g_autofree char *own = text_of(events->pdata[i], kind);
        if (!text_is(own, old))
            continue;
        ics_remove_all(events->pdata[i], kind);
        if (!*text)
            continue;
        icalproperty *property = icalproperty_new(kind);
        icalproperty_set_value(property, icalvalue_new_text(text));
        icalcomponent_add_property(events->pdata[i], property);
    }
}

bool draft_remove_occurrence(Draft *draft)
{
    if (draft->target == draft->series)
        return false;
    Stamp original = stamp_original(draft->zones, draft->target);
    ics_remove_part(draft->calendar, draft->target);
    draft->target = draft->series;
    if (!draft->series)
        return (draft->target =
                    icalcomponent_get_first_component(draft->calendar, ICAL_VEVENT_COMPONENT));
    icalcomponent_add_property(draft->series,
                               stamp_write(draft->zones, ICAL_EXDATE_PROPERTY, original.at,
                                           ics_first(draft->series, ICAL_DTSTART_PROPERTY)));
    return true;
}

char *draft_finish(Draft *draft, bool is_rescheduled)
{
    icaltimetype now = icaltime_from_timet_with_zone(clock_now() / SECOND_MS, false,
                                                     icaltimezone_get_utc_timezone());
    g_autoptr(GPtrArray) events = draft_concerned(draft);
    ARRAY_EACH (icalcomponent, event, events) {
        ics_put(event, icalproperty_new_dtstamp(now));
        ics_put(event, icalproperty_new_lastmodified(now));
        if (is_rescheduled)
            icalcomponent_set_sequence(event,
                                       MIN(icalcomponent_get_sequence(event), G_MAXINT - 1) + 1);
    }
    return ics_print(draft->calendar);
}
