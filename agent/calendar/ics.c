#include "calendar/ics.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/strv.h"
#include "base/text.h"

#include <string.h>

/* libical drops properties that are newer than it is. Under this prefix they survive an edit. */
#define KEPT_PREFIX "X-KEPT-"
#define MAX_DEPTH 4
#define MAX_EVENT_LINES 5000
#define MAX_LINE_BYTES (64 << 10)
#define ZONE_SLACK_DAYS 2
#define DAYS_BEFORE_1970 719163

typedef struct {
    GString *kept;
    const Period *period;
    int depth;
    bool is_whole;
    /* Of the event or other part being copied: */
    size_t start;
    int lines;
    int64_t first_day, last_day, extra_days, until_day; /* Since 1970. */
    bool is_wanted, is_endless;
} Sieve;

static bool is_named(const char *line, const char *name)
{
    size_t length = strlen(name);
    return g_ascii_strncasecmp(line, name, length) == 0 && strchr(":;", line[length]);
}

/* -1 when the text does not begin with a date. */
static int64_t day_at(const char *text)
{
    if (!text || strspn(text, "0123456789") != 8)
        return -1;
    int64_t number = g_ascii_strtoll(text, NULL, 10);
    GDateDay day = (GDateDay)(number % 100);
    GDateMonth month = (GDateMonth)(number / 100 % 100);
    if (!g_date_valid_dmy(day, month, (GDateYear)(number / 10000)))
        return -1;
    GDate date = {0};
    g_date_set_dmy(&date, day, month, (GDateYear)(number / 10000));
    return MAX((int64_t)g_date_get_julian(&date) - DAYS_BEFORE_1970, 0);
}

static void read_times(Sieve *sieve, const char *line)
{
    const char *colon = strrchr(line, ':');
    if (!colon)
        return;
    if (is_named(line, "DTSTART") || is_named(line, "DTEND") || is_named(line, "RECURRENCE-ID")) {
        int64_t day = day_at(colon + 1);
        sieve->first_day = MIN(sieve->first_day, day);
        sieve->last_day = MAX(sieve->last_day, day);
        sieve->is_endless |= day < 0;
    } else if (is_named(line, "DURATION")) {
        struct icaldurationtype length = icaldurationtype_from_string(colon + 1);
        sieve->extra_days = icaldurationtype_as_int(length) / (DAY_MS / SECOND_MS) + 1;
    } else if (is_named(line, "RRULE")) {
        const char *until = strstr(colon, "UNTIL=");
        sieve->until_day = day_at(until ? until + strlen("UNTIL=") : NULL);
        sieve->is_endless |= sieve->until_day < 0;
    } else if (is_named(line, "RDATE")) {
        sieve->is_endless = true;
    }
}

static bool is_outside(const Sieve *sieve)
{
    if (!sieve->period || sieve->last_day < 0)
        return false;
    int64_t last_day =
        sieve->last_day + sieve->extra_days + MAX(sieve->until_day - MAX(sieve->first_day, 0), 0);
    return sieve->first_day > sieve->period->until / DAY_MS + ZONE_SLACK_DAYS ||
           (!sieve->is_endless && last_day < sieve->period->from / DAY_MS - ZONE_SLACK_DAYS);
}

static void keep_unknown(Sieve *sieve, size_t start)
{
    const char *line = sieve->kept->str + start;
    g_autofree char *name = g_ascii_strup(line, (gssize)strcspn(line, ":;"));
    if (strchr(line, ':') && icalproperty_string_to_kind(name) == ICAL_NO_PROPERTY)
        g_string_insert(sieve->kept, (gssize)start, KEPT_PREFIX);
}

/* Judges the unfolded line that the kept text ends with. */
static bool take_line(Sieve *sieve, size_t start, GError **error)
{
    GString *kept = sieve->kept;
    const char *line = kept->str + start;
    bool begins = is_named(line, "BEGIN"), ends = is_named(line, "END");
    if (!sieve->depth && !(begins && strcasestr(line, "VCALENDAR"))) {
        g_string_truncate(kept, start);
        return true;
    }
    if (begins && ++sieve->depth == 2)
        *sieve = (Sieve){kept,
                         sieve->period,
                         2,
                         .start = start,
                         .first_day = NEVER,
                         .last_day = -1,
                         .is_wanted = strcasestr(line, "VEVENT") || strcasestr(line, "VTIMEZONE")};
    if (sieve->depth > MAX_DEPTH)
        return fail(error, "its parts are nested too deeply");
    if (sieve->depth > 1 && ++sieve->lines > MAX_EVENT_LINES)
        return fail(error, "an event has more than %d lines", MAX_EVENT_LINES);
    if (sieve->period && kept->len - start > MAX_LINE_BYTES)
        g_string_truncate(kept, start + MAX_LINE_BYTES);
    if (sieve->period && sieve->depth == 2)
        read_times(sieve, line);
    else if (!sieve->period && !begins && !ends)
        keep_unknown(sieve, start);
    /* Several calendars in one file become one. */
    if (sieve->depth == 1 && (begins ? start > 0 : ends))
        g_string_truncate(kept, start);
    else
        g_string_append_c(kept, '\n');
    if (ends && --sieve->depth == 1 && (!sieve->is_wanted || is_outside(sieve)))
        g_string_truncate(kept, sieve->start);
    sieve->is_whole = !sieve->depth;
    return true;
}

/* Lines are unfolded as bytes, since a fold may fall inside a character. */
static bool sift(Sieve *sieve, const char *text, const char *end, GError **error)
{
    size_t start = 0;
    while (text < end) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        const char *next = line_end ? line_end + 1 : end;
        size_t length = (size_t)((line_end ? line_end : end) - text);
        while (length && text[length - 1] == '\r')
            length--;
        g_string_append_len(sieve->kept, text, (gssize)length);
        bool is_folded = next < end && (*next == ' ' || *next == '\t');
        text = next + is_folded;
        if (is_folded || sieve->kept->len == start)
            continue;
        if (!take_line(sieve, start, error))
            return false;
        start = sieve->kept->len;
    }
    return sieve->is_whole ||
           fail(error, sieve->kept->len ? "it is cut short" : "it is not an iCalendar file");
}

icalcomponent *ics_parse(const char *text, size_t length, const Period *period, GError **error)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    Sieve sieve = {kept, period};
    const char *start = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    if (!sift(&sieve, start, text + length, error))
        return NULL;
    g_string_append(kept, "END:VCALENDAR\n");
    g_autoptr(GBytes) bytes = g_bytes_new_static(kept->str, kept->len);
    g_autofree char *decoded = encoding_decode(bytes, NULL, error);
    g_autoptr(icalcomponent) calendar = decoded ? icalparser_parse_string(decoded) : NULL;
    if (calendar && icalcomponent_isa(calendar) == ICAL_VCALENDAR_COMPONENT)
        return g_steal_pointer(&calendar);
    if (decoded)
        fail(error, "it is not an iCalendar file");
    return NULL;
}

void ics_add_heading(icalcomponent *calendar)
{
    ics_put(calendar, icalproperty_new_version("2.0"));
    ics_put(calendar, icalproperty_new_prodid("-//cronclaw//EN"));
}

char *ics_print(icalcomponent *calendar)
{
    icalcomponent_strip_errors(calendar);
    g_autofree char *printed = icalcomponent_as_ical_string_r(calendar);
    g_autoptr(GString) text = g_string_new(printed);
    g_string_replace(text, "\n" KEPT_PREFIX, "\n", 0);
    return text_take(&text);
}

static void add_lines(GPtrArray *lines, icalcomponent *component, const char *owner)
{
    g_autoptr(GPtrArray) properties = ics_properties(component, ICAL_ANY_PROPERTY);
    ARRAY_EACH (icalproperty, property, properties) {
        const char *name = icalproperty_get_property_name(property);
        if (g_regex_match_simple("^(X-|DTSTAMP|LAST-MODIFIED|CREATED|SEQUENCE)", name, 0, 0))
            continue;
        g_autofree char *value = icalproperty_get_value_as_string_r(property);
        g_autofree char *zone = icalproperty_get_parameter_as_string_r(property, "TZID");
        g_autofree char *answer = icalproperty_get_parameter_as_string_r(property, "PARTSTAT");
        g_ptr_array_add(
            lines, g_strjoin(" ", owner, name, value ? value : "", zone ? zone : "", answer, NULL));
    }
}

char *ics_digest(icalcomponent *calendar)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) events = ics_events(calendar);
    ARRAY_EACH (icalcomponent, event, events) {
        g_autofree char *which = icaltime_as_ical_string_r(icalcomponent_get_recurrenceid(event));
        add_lines(lines, event, which);
        for (icalcomponent *alarm = icalcomponent_get_first_component(event, ICAL_ANY_COMPONENT);
             alarm; alarm = icalcomponent_get_next_component(event, ICAL_ANY_COMPONENT))
            add_lines(lines, alarm, which);
    }
    g_ptr_array_sort(lines, strv_ascending);
    g_ptr_array_add(lines, NULL);
    g_autofree char *all = g_strjoinv("\n", (GStrv)lines->pdata);
    return text_hash(all, strlen(all));
}

GPtrArray *ics_events(icalcomponent *calendar)
{
    GPtrArray *events = g_ptr_array_new();
    for (icalcomponent *event = icalcomponent_get_first_component(calendar, ICAL_VEVENT_COMPONENT);
         event; event = icalcomponent_get_next_component(calendar, ICAL_VEVENT_COMPONENT))
        g_ptr_array_add(events, event);
    return events;
}

GPtrArray *ics_properties(icalcomponent *component, icalproperty_kind kind)
{
    GPtrArray *properties = g_ptr_array_new();
    for (icalproperty *property = ics_first(component, kind); property;
         property = icalcomponent_get_next_property(component, kind))
        g_ptr_array_add(properties, property);
    return properties;
}

icalproperty *ics_first(icalcomponent *component, icalproperty_kind kind)
{
    return icalcomponent_get_first_property(component, kind);
}

void ics_remove(icalcomponent *component, icalproperty *property)
{
    icalcomponent_remove_property(component, property);
    icalproperty_free(property);
}

void ics_remove_part(icalcomponent *component, icalcomponent *part)
{
    icalcomponent_remove_component(component, part);
    icalcomponent_free(part);
}

void ics_remove_all(icalcomponent *component, icalproperty_kind kind)
{
    for (icalproperty *property; (property = ics_first(component, kind));)
        ics_remove(component, property);
}

void ics_put(icalcomponent *component, icalproperty *property)
{
    ics_remove_all(component, icalproperty_isa(property));
    icalcomponent_add_property(component, property);
}

bool ics_lost(icalcomponent *event, const char *name)
{
    g_autoptr(GPtrArray) errors = ics_properties(event, ICAL_XLICERROR_PROPERTY);
    for (guint i = 0; i < errors->len; i++) {
        const char *complaint = icalproperty_get_xlicerror(errors->pdata[i]);
        if (complaint && strstr(complaint, name) && !strstr(complaint, "No value for"))
            return true;
    }
    return false;
}
