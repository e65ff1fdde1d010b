#include "calendar/event.h"

#include "base/text.h"
#include "schedule/recurrence.h"

#include <string.h>

#define MAX_EVENTS 5000
#define MAX_STARTS 1000
#define TITLE_BYTES 150
#define NOTES_BYTES 1500

void event_free(Event *event)
{
    g_free(event->title);
    g_free(event->place);
    g_free(event->notes);
    g_free(event->rule);
    g_free(event->organizer);
    g_strfreev(event->guests);
    g_free(event->occurrence);
    g_free(event->url);
    g_free(event->tag);
    g_free(event);
}

char *event_address(icalproperty *person)
{
    if (!person)
        return NULL;
    /* iCloud names people by a path, and gives the address beside it. */
    g_autofree char *beside = icalproperty_get_parameter_as_string_r(person, "EMAIL");
    g_autofree char *value = icalproperty_get_value_as_string_r(person);
    g_autofree char *lower = g_ascii_strdown(value ? value : "", -1);
    if (g_str_has_prefix(lower, "mailto:"))
        return text_one_line(lower + strlen("mailto:"), TITLE_BYTES);
    g_autofree char *other = g_ascii_strdown(beside ? beside : lower, -1);
    return text_one_line(other, TITLE_BYTES);
}

bool event_is_own(icalproperty *person, GStrv own_addresses)
{
    g_autofree char *address = event_address(person);
    return address && own_addresses && g_strv_contains((const char *const *)own_addresses, address);
}

static const char *answer_of(icalproperty *attendee)
{
    icalparameter *answer = icalproperty_get_first_parameter(attendee, ICAL_PARTSTAT_PARAMETER);
    icalparameter_partstat state = answer ? icalparameter_get_partstat(answer) : ICAL_PARTSTAT_NONE;
    return state == ICAL_PARTSTAT_ACCEPTED    ? "accepted"
           : state == ICAL_PARTSTAT_DECLINED  ? "declined"
           : state == ICAL_PARTSTAT_TENTATIVE ? "maybe"
                                              : NULL;
}

static void read_people(Event *event, icalcomponent *component, GStrv own_addresses)
{
    icalproperty *organizer = ics_first(component, ICAL_ORGANIZER_PROPERTY);
    event->organizer = event_is_own(organizer, own_addresses) ? NULL : event_address(organizer);
    g_autoptr(GStrvBuilder) guests = g_strv_builder_new();
    g_autoptr(GPtrArray) attendees = ics_properties(component, ICAL_ATTENDEE_PROPERTY);
    for (guint i = 0; i < attendees->len; i++) {
        g_autofree char *address = event_address(attendees->pdata[i]);
        const char *answer = answer_of(attendees->pdata[i]);
        g_autofree char *guest = g_strconcat(address, answer ? " (" : NULL, answer, ")", NULL);
        if (!event_is_own(attendees->pdata[i], own_addresses)) {
            if (!text_is(address, event->organizer))
                g_strv_builder_add(guests, guest);
        } else if (event->organizer) {
            event->answer = answer ? answer : "not answered";
        }
    }
    event->guests = g_strv_builder_end(guests);
}

static char *line_of(const char *text, size_t max_bytes)
{
    return text_is_set(text) ? text_one_line(text, max_bytes) : NULL;
}

char *event_rule(icalcomponent *component)
{
    icalproperty *rule = ics_first(component, ICAL_RRULE_PROPERTY);
    return rule ? icalproperty_get_value_as_string_r(rule) : NULL;
}

Event *event_new(Zones *zones, icalcomponent *component, int64_t start, GStrv own_addresses)
{
    Stamp first = stamp_start(zones, component);
    const char *title = icalcomponent_get_summary(component);
    Event event = {
        start,
        stamp_end(zones, component, start),
        .is_all_day = first.is_day,
        .is_zone_unknown = first.is_zone_unknown,
        .title = line_of(text_is_set(title) ? title : "(no title)", TITLE_BYTES),
        .place = line_of(icalcomponent_get_location(component), TITLE_BYTES),
        .notes = line_of(icalcomponent_get_description(component), NOTES_BYTES),
        .rule = event_rule(component),
    };
    read_people(&event, component, own_addresses);
    /* A birthday or a holiday leaves the day free, unless it says otherwise. */
    icalproperty *showing = ics_first(component, ICAL_TRANSP_PROPERTY);
    event.is_busy =
        !text_is(event.answer, "declined") &&
        (showing ? icalproperty_get_transp(showing) == ICAL_TRANSP_OPAQUE : !first.is_day);
    return g_memdup2(&event, sizeof event);
}

static void remove_start(GArray *starts, Stamp unwanted, GTimeZone *zone)
{
    int64_t from = unwanted.is_day ? recurrence_moment(unwanted.wall, zone) : unwanted.at;
    int64_t until = unwanted.is_day && from != NEVER ? stamp_shift(from, DAY_MS, zone) - 1 : from;
    for (guint i = starts->len; i-- > 0;)
        if (g_array_index(starts, int64_t, i) >= from && g_array_index(starts, int64_t, i) <= until)
            g_array_remove_index(starts, i);
}

static void add_start(GArray *starts, int64_t at, Period period)
{
    remove_start(starts, (Stamp){at}, NULL);
    if (at >= period.from && at < period.until)
        g_array_append_val(starts, at);
}

GArray *event_starts(Zones *zones, icalcomponent *component, Period period)
{
    Stamp first = stamp_start(zones, component);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(int64_t));
    g_autofree char *rule = event_rule(component);
    if (ics_lost(component, "RRULE") ||
        (rule && !recurrence_expand(first.wall, rule, first.zone, period.from - 1, period.until,
                                    MAX_STARTS, starts)))
        return NULL;
    add_start(starts, first.at, period);
    g_autoptr(GPtrArray) extra = ics_properties(component, ICAL_RDATE_PROPERTY);
    for (guint i = 0; i < extra->len && starts->len < MAX_STARTS; i++)
        add_start(starts, stamp_read(zones, extra->pdata[i]).at, period);
    g_autoptr(GPtrArray) skipped = ics_properties(component, ICAL_EXDATE_PROPERTY);
    for (guint i = 0; i < skipped->len && starts->len; i++)
        remove_start(starts, stamp_read(zones, skipped->pdata[i]), first.zone);
    return g_steal_pointer(&starts);
}

char *event_occurrence_name(Zones *zones, icalcomponent *series, Stamp start)
{
    Stamp form = series ? stamp_start(zones, series) : start;
    return form.is_day ? clock_format(start.at, form.zone, "%F")
                       : clock_format(start.at, form.zone, WALL_FORMAT);
}

typedef struct {
    EventSearch *search;
    Zones *zones;
    const char *url, *tag;
    GHashTable *series;   /* The first component of each, by UID. */
    GHashTable *replaced; /* The key of each occurrence that has a component of its own. */
} Reading;

static const char *uid_of(icalcomponent *component)
{
    const char *uid = icalcomponent_get_uid(component);
    return uid ? uid : "";
}

static char *key_of(const Reading *reading, icalcomponent *component, Stamp start)
{
    icalcomponent *series = g_hash_table_lookup(reading->series, uid_of(component));
    g_autofree char *name = event_occurrence_name(reading->zones, series, start);
    return g_strconcat(name, " ", uid_of(component), NULL);
}

/* original is when the occurrence was to start, or NEVER for an event that comes once. */
static void add_event(Reading *reading, icalcomponent *component, int64_t start, Stamp original)
{
    EventSearch *search = reading->search;
    if (start >= search->period.until ||
        MAX(stamp_end(reading->zones, component, start) - 1, start) < search->period.from)
        return;
    Event *event = event_new(reading->zones, component, start, search->own_addresses);
    icalcomponent *series = g_hash_table_lookup(reading->series, uid_of(component));
    event->url = g_strdup(reading->url);
    event->tag = g_strdup(reading->tag);
    if (original.at != NEVER)
        event->occurrence = event_occurrence_name(reading->zones, series, original);
    g_ptr_array_add(search->events, event);
}

static void add_component(Reading *reading, icalcomponent *component)
{
    EventSearch *search = reading->search;
    Stamp first = stamp_start(reading->zones, component);
    Stamp original = stamp_original(reading->zones, component);
    if (first.at == NEVER) {
        search->unreadable++;
        return;
    }
    bool repeats = original.at == NEVER &&
                   (ics_first(component, ICAL_RRULE_PROPERTY) ||
                    ics_first(component, ICAL_RDATE_PROPERTY) || ics_lost(component, "RRULE"));
    /* Only rules take time, so a stranger's slow ones cannot hide what comes once. */
    if (repeats && !clock_left_ms(search->deadline)) {
        search->is_cut = true;
        return;
    }
    int64_t length = stamp_end(reading->zones, component, first.at) - first.at;
    Period period = {search->period.from - length - HOUR_MS, search->period.until};
    g_autoptr(GArray) starts = repeats ? event_starts(reading->zones, component, period) : NULL;
    if (!starts) {
        search->unreadable += repeats;
        add_event(reading, component, first.at, original);
        return;
    }
    search->is_cut |= starts->len >= MAX_STARTS;
    for (guint i = 0; i < starts->len; i++) {
        first.at = g_array_index(starts, int64_t, i);
        g_autofree char *key = key_of(reading, component, first);
        if (!g_hash_table_contains(reading->replaced, key))
            add_event(reading, component, first.at, first);
    }
}

void events_find(EventSearch *search, icalcomponent *calendar, const char *url, const char *tag)
{
    g_autoptr(Zones) zones = zones_new(calendar, search->zone);
    g_autoptr(GHashTable) series = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reading reading = {search, zones, url, tag, series, replaced};
    g_autoptr(GPtrArray) components = ics_events(calendar);
    for (guint i = 0; i < components->len; i++)
        if (!ics_first(components->pdata[i], ICAL_RECURRENCEID_PROPERTY))
            g_hash_table_insert(series, (char *)uid_of(components->pdata[i]), components->pdata[i]);
    for (guint i = 0; i < components->len; i++) {
        Stamp original = stamp_original(zones, components->pdata[i]);
        if (original.at != NEVER)
            g_hash_table_add(replaced, key_of(&reading, components->pdata[i], original));
    }
    for (guint i = 0; i < components->len; i++) {
        if (search->events->len >= MAX_EVENTS) {
            search->is_cut = true;
            return;
        }
        if (icalcomponent_get_status(components->pdata[i]) != ICAL_STATUS_CANCELLED)
            add_component(&reading, components->pdata[i]);
    }
}

static int compare_events(const void *one, const void *other)
{
    const Event *a = *(const Event *const *)one, *b = *(const Event *const *)other;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->is_all_day != b->is_all_day ? b->is_all_day - a->is_all_day
                                          : strcmp(a->title, b->title);
}

void events_sort(GPtrArray *events)
{
    g_ptr_array_sort(events, compare_events);
}
