#include "calendar/move.h"

#include "base/array.h"
#include "base/text.h"
#include "schedule/recurrence.h"
#include "schedule/when.h"

#include <string.h>

#define USUAL_LENGTH_MS HOUR_MS

typedef struct {
    int64_t start, end;
    bool is_day;
} Span;

static icalproperty *start_of(icalcomponent *event)
{
    return ics_first(event, ICAL_DTSTART_PROPERTY);
}

static bool read_end(const Draft *draft, const char *text, Span *span, GError **error)
{
    Moment end;
    bool is_length = *text == '+';
    if (!when_locate(text, draft->zone, is_length ? span->start : draft->now, span->start, &end,
                     error))
        return false;
    if (span->is_day == end.has_clock && !is_length)
        return fail(error, "start and end must both be dates, or both have a time of day");
    /* An end at 01:00 is after midnight, and a last day is included. */
    bool is_day_later = !is_length && (span->is_day || (!end.has_day && end.at < span->start));
    span->end = is_day_later ? stamp_shift(end.at, DAY_MS, draft->zone) : end.at;
    if (is_length && !end.has_clock && !span->is_day)
        span->end += span->start - clock_start_of_day(span->start, draft->zone);
    return span->end >= span->start + (span->is_day ? HOUR_MS : 0) ||
           fail(error, "it would end before it starts");
}

/* span holds the old times, or NEVER for a new event. */
static bool read_start(const Draft *draft, const char *text, const char *end, Span *span,
                       GError **error)
{
    bool is_new = span->start == NEVER;
    Moment start, last = {.has_clock = true};
    if (!when_locate(text, draft->zone, draft->now, is_new ? draft->now : span->start, &start,
                     error))
        return false;
    if (end)
        when_locate(end, draft->zone, draft->now, draft->now, &last, NULL);
    Span old = *span;
    span->start = start.at;
    span->is_day = !start.has_clock && (is_new || old.is_day || !last.has_clock);
    if (!start.has_clock && !span->is_day) {
        int64_t midnight = clock_start_of_day(old.start, draft->zone);
        span->start =
            stamp_shift(start.at, stamp_distance(midnight, old.start, draft->zone), draft->zone);
    } else if (is_new && !start.has_day && start.at < draft->now) {
        span->start = stamp_shift(start.at, DAY_MS, draft->zone);
    }
    bool keeps_length = !is_new && span->is_day == old.is_day;
    if (span->is_day)
        span->end = stamp_shift(
            span->start, keeps_length ? stamp_distance(old.start, old.end, draft->zone) : DAY_MS,
            draft->zone);
    else
        span->end = span->start + (keeps_length ? old.end - old.start : USUAL_LENGTH_MS);
    return true;
}

/* An event keeps the zone that it was written in. */
static void write_span(Draft *draft, icalcomponent *event, Span span)
{
    Stamp old = stamp_start(draft->zones, event);
    ics_put(event,
            old.at != NEVER && old.is_day == span.is_day
                ? stamp_write(draft->zones, ICAL_DTSTART_PROPERTY, span.start, start_of(event))
                : stamp_new_start(draft->calendar, span.start, span.is_day, draft->zone));
    ics_remove_all(event, ICAL_DURATION_PROPERTY);
    ics_remove_all(event, ICAL_DTEND_PROPERTY);
    if (span.end > span.start)
        ics_put(event, stamp_write(draft->zones, ICAL_DTEND_PROPERTY, span.end, start_of(event)));
}

/* The standard wants UNTIL as a date for days, and else in UTC. */
static void write_rule(Draft *draft, const char *given, int64_t until_shift)
{
    Stamp first = stamp_start(draft->zones, draft->series);
    g_autofree char *rule = g_strdup(given);
    int64_t at = stamp_shift(recurrence_until(rule, first.zone), until_shift, first.zone);
    if (at != NEVER) {
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        g_autofree char *value = first.is_day ? clock_format(at, first.zone, "%Y%m%d")
                                              : clock_format(at, utc, "%Y%m%dT%H%M59Z");
        recurrence_set_part(&rule, "UNTIL", value);
    }
    ics_put(draft->series, icalproperty_new_rrule(icalrecurrencetype_from_string(rule)));
}

static Span shifted(Span span, int64_t start, GTimeZone *zone)
{
    int64_t end = span.is_day ? stamp_shift(start, stamp_distance(span.start, span.end, zone), zone)
                              : start + span.end - span.start;
    return (Span){start, end, span.is_day};
}

static void shift_dates(Draft *draft, icalproperty_kind kind, int64_t distance, GTimeZone *zone)
{
    g_autoptr(GPtrArray) dates = ics_properties(draft->series, kind);
    for (guint i = 0; i < dates->len; i++) {
        Stamp date = stamp_read(draft->zones, dates->pdata[i]);
        if (date.at == NEVER)
            continue;
        /* A bare date stands for the time that the series had on that day. */
        Stamp first = stamp_start(draft->zones, draft->series);
        int64_t old_clock = stamp_shift(first.at, -distance, zone);
        old_clock = stamp_distance(clock_start_of_day(old_clock, zone), old_clock, zone);
        int64_t at = date.is_day ? stamp_shift(recurrence_moment(date.wall, zone), old_clock, zone)
                                 : date.at;
        icalcomponent_add_property(draft->series,
                                   stamp_write(draft->zones, kind, stamp_shift(at, distance, zone),
                                               start_of(draft->series)));
        ics_remove(draft->series, dates->pdata[i]);
    }
}

/* A time that was moved on its own stays where it is. */
static void shift_occurrences(Draft *draft, Span span, int64_t distance, GTimeZone *zone)
{
    g_autoptr(GPtrArray) events = ics_events(draft->calendar);
    ARRAY_EACH (icalcomponent, event, events) {
        Stamp original = stamp_original(draft->zones, event);
        if (original.at == NEVER)
            continue;
        int64_t start = stamp_shift(original.at, distance, zone);
        if (stamp_start(draft->zones, event).at == original.at)
            write_span(draft, event, shifted(span, start, zone));
        ics_put(event, stamp_write(draft->zones, ICAL_RECURRENCEID_PROPERTY, start,
                                   start_of(draft->series)));
    }
}

static int64_t nearest_start(const Draft *draft, int64_t to)
{
    Period around = {to - 200 * DAY_MS, to + 200 * DAY_MS};
    g_autoptr(GArray) starts = event_starts(draft->zones, draft->series, around);
    int64_t nearest = stamp_start(draft->zones, draft->series).at;
    int64_t day = clock_start_of_day(to, draft->zone);
    for (guint i = 0; starts && i < starts->len; i++) {
        int64_t start = g_array_index(starts, int64_t, i);
        if (ABS(clock_start_of_day(start, draft->zone) - day) <
            ABS(clock_start_of_day(nearest, draft->zone) - day))
            nearest = start;
    }
    return nearest;
}

static bool move_series(Draft *draft, Span span, bool gets_rule, GError **error)
{
    Stamp first = stamp_start(draft->zones, draft->series);
    int64_t from = draft->counts_from_first ? first.at : nearest_start(draft, span.start);
    int64_t distance = stamp_distance(from, span.start, first.zone);
    g_autofree char *rule = event_rule(draft->series);
    if (clock_start_of_day(from, first.zone) != clock_start_of_day(span.start, first.zone) &&
        rule) {
        if (strstr(rule, "WEEKLY") && !strchr(rule, ','))
            recurrence_set_part(&rule, "BYDAY", NULL);
        if (strstr(rule, "BY") && !gets_rule)
            return fail(error, "its repeat names the days, so give the new repeat too");
    }
    if (distance && recurrence_has(rule, "BYHOUR") && !gets_rule)
        return fail(error, "its repeat names the hours, so give the new repeat too");
    write_span(draft, draft->series,
               shifted(span, stamp_shift(first.at, distance, first.zone), first.zone));
    if (rule)
        write_rule(draft, rule, distance);
    shift_dates(draft, ICAL_EXDATE_PROPERTY, distance, first.zone);
    shift_dates(draft, ICAL_RDATE_PROPERTY, distance, first.zone);
    shift_occurrences(draft, span, distance, first.zone);
    return true;
}

/* The first occurrence must be one that the rule gives. */
static bool set_repeat(Draft *draft, const char *repeat, GError **error)
{
    Stamp first = stamp_start(draft->zones, draft->series);
    Span span = {first.at, stamp_end(draft->zones, draft->series, first.at), first.is_day};
    /* One written in UTC would slip by an hour when the clocks change. */
    if (!first.is_day && text_is(g_time_zone_get_identifier(first.zone), "UTC")) {
        ics_put(draft->series, stamp_new_start(draft->calendar, first.at, false, draft->zone));
        first = stamp_start(draft->zones, draft->series);
    }
    g_auto(When) when = {0};
    if (!when_parse(first.wall, repeat, first.zone, first.at - MINUTE_MS, &when, error))
        return false;
    if (recurrence_is_elapsed(when.repeat))
        return fail(error, "an event repeats daily at most");
    write_span(draft, draft->series, shifted(span, when.due_at, first.zone));
    g_autofree char *rule = recurrence_fit_short_months(when.repeat, when.start);
    write_rule(draft, rule, 0);
    return true;
}

/* Removes the extra, skipped and changed times that lie outside a period. */
static void keep_within(Draft *draft, Period period)
{
    g_autoptr(GPtrArray) dates = ics_properties(draft->series, ICAL_EXDATE_PROPERTY);
    g_ptr_array_extend_and_steal(dates, ics_properties(draft->series, ICAL_RDATE_PROPERTY));
    for (guint i = 0; i < dates->len; i++) {
        int64_t at = stamp_read(draft->zones, dates->pdata[i]).at;
        if (at < period.from || at >= period.until)
            ics_remove(draft->series, dates->pdata[i]);
    }
    g_autoptr(GPtrArray) events = ics_events(draft->calendar);
    for (guint i = 0; i < events->len; i++) {
        int64_t at = stamp_original(draft->zones, events->pdata[i]).at;
        if (at != NEVER && (at < period.from || at >= period.until))
            ics_remove_part(draft->calendar, events->pdata[i]);
    }
}

bool move_split(Draft *earlier, Draft *later, int64_t at, GError **error)
{
    Stamp first = stamp_start(later->zones, later->series);
    g_autofree char *rule = event_rule(later->series);
    if (!rule || recurrence_next(first.wall, rule, first.zone, at - 1) != at)
        return fail(error, "that time is not one of its repeat, so change the times one by one");
    g_autofree char *rest = recurrence_left_after(first.wall, rule, first.zone, at - 1);
    Span span = {at, stamp_end(later->zones, later->series, at), first.is_day};
    write_span(later, later->series, span);
    write_rule(later, rest, 0);
    keep_within(later, (Period){at, NEVER});
    later->counts_from_first = true;

    g_autofree char *until = clock_format(at - MINUTE_MS, first.zone, "%Y%m%dT%H%M00");
    recurrence_set_part(&rule, "COUNT", NULL);
    recurrence_set_part(&rule, "UNTIL", until);
    write_rule(earlier, rule, 0);
    keep_within(earlier, (Period){INT64_MIN, at});
    return true;
}

bool move_to_known_zone(Draft *draft, GError **error)
{
    icalcomponent *event = draft->target;
    Stamp first = stamp_start(draft->zones, event);
    g_autofree char *name = icalproperty_get_parameter_as_string_r(start_of(event), "TZID");
    if (first.is_zone_unknown)
        return fail(error, "that file names a time zone that it does not define");
    if (!name || first.is_day ||
        icalcomponent_get_first_component(draft->calendar, ICAL_VTIMEZONE_COMPONENT))
        return true;
    Span span = {first.at, stamp_end(draft->zones, event, first.at)};
    ics_put(event, stamp_new_start(draft->calendar, first.at, false, first.zone));
    write_span(draft, event, span);
    return true;
}

bool move_event(Draft *draft, const char *start, const char *end, const char *repeat,
                GError **error)
{
    bool repeats = !when_means_once(repeat);
    if (repeats && draft->target != draft->series)
        return fail(error, "one time of a series cannot repeat; give the number without @");
    Span span = {draft_start(draft, draft->now),
                 .is_day = stamp_start(draft->zones, draft->target).is_day};
    if (span.start == NEVER && !start)
        return fail(error, "a new event needs a start");
    span.end = span.start == NEVER ? NEVER : stamp_end(draft->zones, draft->target, span.start);
    if ((start && !read_start(draft, start, end, &span, error)) ||
        (end && !read_end(draft, end, &span, error)))
        return false;
    if ((start || end) && !draft_is_series(draft))
        write_span(draft, draft->target, span);
    else if ((start || end) && !move_series(draft, span, repeats, error))
        return false;
    return !repeats || set_repeat(draft, repeat, error);
}
