#include "calendar/show.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedule/rule_words.h"

#define DAY_FORMAT "%a %-d %b %Y"
#define DAY_BEGINS (8 * HOUR_MS)
#define DAY_ENDS (20 * HOUR_MS)
#define MAX_GUESTS_SHOWN 4
#define MAX_BRIEFED 20
/* Notes are shown at length only when the list is short. */
#define NOTES_BYTES_IN_ALL 900
#define MIN_NOTES_BYTES 60

static void append_taken(GString *text, char *words)
{
    g_string_append(text, words);
    g_free(words);
}
#define append_time(text, at, zone, format) append_taken(text, clock_format(at, zone, format))

/* As seen from a day: "09:00–10:00", "all day", "22:00 to Fri 12 Feb 06:00". */
static void append_hours(GString *text, const Event *event, int64_t day, GTimeZone *zone)
{
    int64_t first_day = clock_start_of_day(event->start, zone);
    bool ends_later = clock_start_of_day(MAX(event->end - 1, event->start), zone) > first_day;
    if (event->is_all_day) {
        g_string_append(text, "all day");
        if (ends_later)
            append_time(text, event->end - 1, zone, " through %a %-d %b");
        return;
    }
    append_time(text, event->start, zone, first_day < day ? "from %a %-d %b %H:%M" : "%H:%M");
    if (event->end > event->start)
        append_time(text, event->end, zone, ends_later ? " to %a %-d %b %H:%M" : "–%H:%M");
    if (event->is_zone_unknown)
        g_string_append(text, " (in an unknown time zone)");
}

static void append_part(GString *text, const char *lead, const char *part)
{
    if (text_is_set(part))
        g_string_append_printf(text, "%s%s", lead, part);
}

static void append_details(GString *text, const Event *event, GTimeZone *zone, size_t notes_bytes)
{
    g_autofree char *rule = rule_words(event->rule, zone);
    append_part(text, "; at ", event->place);
    append_part(text, "; repeats ", rule);
    append_part(text, "; invited by ", event->organizer);
    append_part(text, ", ", event->answer);
    guint count = g_strv_length(event->guests);
    for (guint i = 0; i < MIN(count, MAX_GUESTS_SHOWN); i++)
        append_part(text, i ? ", " : "; with ", event->guests[i]);
    if (count > MAX_GUESTS_SHOWN)
        g_string_append_printf(text, " and %u more", count - MAX_GUESTS_SHOWN);
    g_autofree char *notes = event->notes && notes_bytes >= MIN_NOTES_BYTES
                                 ? text_clip(event->notes, notes_bytes)
                                 : NULL;
    append_part(text, "; notes: ", notes);
}

static void append_heading(GString *text, const Agenda *agenda, const char *what)
{
    g_string_append_printf(text, "%s%s from ", agenda->gaps->str, what);
    append_time(text, agenda->period.from, agenda->zone, DAY_FORMAT " %H:%M to ");
    append_time(text, agenda->period.until - 1, agenda->zone, DAY_FORMAT " %H:%M");
    g_string_append_printf(text, " (%s)", g_time_zone_get_identifier(agenda->zone));
    append_part(text, ", in the calendars ", agenda->names->str);
}

char *show_agenda(const Agenda *agenda)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_heading(text, agenda, agenda->events->len ? "Events" : "No events");
    int64_t shown_day = 0;
    bool has_series = false;
    ARRAY_EACH (const Event, event, agenda->events) {
        int64_t day = clock_start_of_day(MAX(event->start, agenda->period.from), agenda->zone);
        if (day != shown_day)
            append_time(text, shown_day = day, agenda->zone, "\n" DAY_FORMAT);
        g_string_append(text, "\n- ");
        if (event->id)
            g_string_append_printf(text, "id=%" G_GINT64_FORMAT "%s%s ", event->id,
                                   event->occurrence ? "@" : "",
                                   event->occurrence ? event->occurrence : "");
        has_series |= event->id && event->occurrence;
        append_hours(text, event, day, agenda->zone);
        append_part(text, " ", event->title);
        append_details(text, event, agenda->zone, NOTES_BYTES_IN_ALL / agenda->events->len);
    }
    if (has_series)
        g_string_append(text, "\nAn id with @ is that one time, and with + after it, that and all "
                              "later ones; the number alone is the whole series.");
    return text_take(&text);
}

static void append_stretch(GString *text, size_t list_start, Period free, int64_t length_ms,
                           GTimeZone *zone)
{
    if (free.until - free.from < length_ms)
        return;
    append_time(text, free.from, zone, text->len > list_start ? ", %H:%M" : "%H:%M");
    append_time(text, free.until, zone, "–%H:%M");
}

static void append_free(GString *text, const Agenda *agenda, Period hours, int64_t length_ms)
{
    size_t start = text->len;
    int64_t from = hours.from;
    ARRAY_EACH (const Event, event, agenda->events) {
        if (!event->is_busy || event->end == event->start)
            continue;
        append_stretch(text, start, (Period){from, MIN(event->start, hours.until)}, length_ms,
                       agenda->zone);
        from = MAX(from, event->end);
    }
    append_stretch(text, start, (Period){from, hours.until}, length_ms, agenda->zone);
    if (text->len == start)
        g_string_append(text, "none");
    ARRAY_EACH (const Event, event, agenda->events)
        if (event->is_all_day && event->start < hours.until && event->end > hours.from)
            append_part(text, "; all day: ", event->title);
}

char *show_free_time(const Agenda *agenda, int64_t length_ms, bool is_by_day)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_heading(text, agenda, is_by_day ? "Free time between 08:00 and 20:00," : "Free time");
    GTimeZone *zone = agenda->zone;
    for (int64_t day = clock_start_of_day(agenda->period.from, zone); day < agenda->period.until;) {
        int64_t next_day = clock_days_on(day, 1, zone);
        int64_t from = is_by_day ? stamp_shift(day, DAY_BEGINS, zone) : day;
        int64_t until = is_by_day ? stamp_shift(day, DAY_ENDS, zone) : next_day;
        append_time(text, day, zone, "\n" DAY_FORMAT ": ");
        append_free(text, agenda,
                    (Period){MAX(from, agenda->period.from), MIN(until, agenda->period.until)},
                    length_ms);
        day = next_day;
    }
    return text_take(&text);
}

char *show_day(const Agenda *agenda)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint count = 0;
    ARRAY_EACH (const Event, event, agenda->events) {
        if (text_is(event->answer, "declined") || ++count > MAX_BRIEFED)
            continue;
        g_autoptr(GString) line = g_string_new(NULL);
        append_hours(line, event, agenda->period.from, agenda->zone);
        append_part(line, " ", event->title);
        append_part(line, ", at ", event->place);
        if (text_is(event->answer, "not answered"))
            g_string_append(line, " (an invitation, not answered)");
        text_append_escaped(text, "- %s\n", line->str);
    }
    if (count > MAX_BRIEFED)
        g_string_append_printf(text, "- and %u more\n", count - MAX_BRIEFED);
    g_autofree char *gaps = text_as_markdown(agenda->gaps->str);
    append_part(text, count ? "\n" : "", count || *gaps ? gaps : "No events today.");
    return g_strchomp(text_take(&text));
}

char *show_event_time(const Event *event, GTimeZone *zone)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *rule = rule_words(event->rule, zone);
    append_time(text, event->start, zone, DAY_FORMAT " ");
    append_hours(text, event, 0, zone);
    append_part(text, ", ", rule);
    return text_take(&text);
}

char *show_event(const Event *event, GTimeZone *zone)
{
    g_autofree char *time = show_event_time(event, zone);
    return g_strconcat(event->title, ", ", time, NULL);
}

char *show_event_in_full(const Event *event, GTimeZone *zone)
{
    g_autoptr(GString) text = g_string_new(event->title);
    g_autofree char *time = show_event_time(event, zone);
    g_autofree char *guests = g_strjoinv(", ", event->guests);
    append_part(text, "\n", time);
    append_part(text, "\nAt ", event->place);
    append_part(text, "\nInvited by ", event->organizer);
    append_part(text, "\nYour answer: ", event->answer);
    append_part(text, "\nWith ", guests);
    append_part(text, "\n", event->notes);
    return text_take(&text);
}
