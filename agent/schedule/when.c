#include "schedule/when.h"

#include "base/text.h"
#include "schedule/recurrence.h"
#include "schedule/time_words.h"

#include <string.h>

#define DEFAULT_HOUR 9
#define AFTERNOON_ENDS 17
#define LAST_YEAR 2199
#define MAX_SENTENCE_BYTES 4096
#define DATE_FORMAT "%A %-d %B %Y at %H:%M"

void when_clear(When *when)
{
    g_free(when->start);
    g_free(when->repeat);
    *when = (When){0};
}

static bool is_on(const GDate *date, const TimeWords *words)
{
    return (!words->day || g_date_get_day(date) == words->day) &&
           (!words->month || (int)g_date_get_month(date) == words->month) &&
           (!words->weekday || (int)g_date_get_weekday(date) == words->weekday);
}

/* Moves a day at a time to the nearest date that the words describe. */
static bool seek(GDate *date, const TimeWords *words, void (*step)(GDate *date, guint days))
{
    /* Leap days can be eight years apart. */
    for (int i = 0; i < 8 * 366 && !is_on(date, words); i++)
        step(date, 1);
    return is_on(date, words);
}

static char *wall_time(const GDate *date, int hour, int minute)
{
    return g_strdup_printf("%04d-%02d-%02dT%02d:%02d", g_date_get_year(date),
                           g_date_get_month(date), g_date_get_day(date), hour, minute);
}

static bool find_date(const TimeWords *words, const char *repeat, GDate *date, GError **error)
{
    int weekday = words->weekday;
    TimeWords numbers = {.day = words->day, .month = words->month};
    if (words->year) {
        GDateMonth month = (GDateMonth)words->month;
        if (!g_date_valid_dmy((GDateDay)words->day, month, (GDateYear)words->year))
            return fail(error, "there is no such date");
        g_date_set_dmy(date, (GDateDay)words->day, month, (GDateYear)words->year);
    } else if (words->has_days_ahead) {
        g_date_add_months(date, (guint)words->months_ahead);
        g_date_add_days(date, (guint)words->days_ahead);
    } else if (words->day) {
        /* Counting from an earlier 31st lets this month's last day be the first occurrence. */
        bool looks_back = text_is(repeat, words->month ? "yearly" : "monthly");
        if (!seek(date, &numbers, looks_back ? g_date_subtract_days : g_date_add_days))
            return fail(error, "there is no such date");
    } else {
        g_date_add_days(date, words->is_next);
        seek(date, words, g_date_add_days);
    }
    return !weekday || (int)g_date_get_weekday(date) == weekday ||
           fail(error, "that date is not on that weekday");
}

/* "Tonight at 12" and "Friday night at 1am" are on the next day. */
static bool is_after_midnight(const TimeWords *words)
{
    bool is_early = words->has_half ? words->hour < 12 : words->hour < 5 || words->hour == 12;
    return words->has_clock && words->usual_hour > AFTERNOON_ENDS && is_early;
}

static int likely_hour(const TimeWords *words, bool is_unbound)
{
    if (!words->has_clock)
        return words->usual_hour ? words->usual_hour : DEFAULT_HOUR;
    if (is_after_midnight(words))
        return words->hour % 12;
    /* "Every day at 6:30" is an alarm, and "every day at 6" is dinner. */
    int first_morning_hour = words->has_minutes ? 5 : 7;
    bool is_late = words->usual_hour
                       ? words->usual_hour > 12 && words->hour < 12 && !words->has_half
                       : words->is_half_unknown && !is_unbound && words->hour < first_morning_hour;
    return words->hour + (is_late ? 12 : 0);
}

static bool find_start(const TimeWords *words, GTimeZone *zone, int64_t now, When *when,
                       GError **error)
{
    g_autoptr(GDateTime) local = clock_in_zone(now, zone);
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)g_date_time_get_day_of_month(local),
                   (GDateMonth)g_date_time_get_month(local),
                   (GDateYear)g_date_time_get_year(local));
    if (!find_date(words, when->repeat, &date, error))
        return false;
    bool names_clock = words->has_clock || words->usual_hour;
    bool names_day = words->day || words->weekday || words->has_days_ahead;
    if (!names_clock &&
        (words->is_relative || (!names_day && recurrence_is_within_day(when->repeat)))) {
        when->start = wall_time(&date, g_date_time_get_hour(local), g_date_time_get_minute(local));
        return true;
    }

    int hour = likely_hour(words, !names_day && !when->repeat);
    if (is_after_midnight(words) && names_day)
        g_date_add_days(&date, 1);
    when->start = wall_time(&date, hour, words->minute);
    if (recurrence_next(when->start, NULL, zone, now) != NEVER)
        return true;
    g_autofree char *later = wall_time(&date, hour % 12 + 12, words->minute);
    if (words->is_half_unknown && !words->usual_hour && !when->repeat &&
        recurrence_next(later, NULL, zone, now) != NEVER) {
        text_replace(&when->start, later);
        return true;
    }
    bool is_fixed = words->year || words->has_days_ahead ||
                    (when->repeat && (words->day || recurrence_is_within_day(when->repeat)));
    if (!is_fixed) {
        g_date_add_days(&date, 1);
        seek(&date, words, g_date_add_days);
        g_free(when->start);
        when->start = wall_time(&date, hour, words->minute);
    }
    return true;
}

/* Models add a Z to local and UTC times alike, so a foreign offset is not believed. */
static bool check_offset(const char *offset, int64_t due_at, GTimeZone *zone, GError **error)
{
    g_autofree char *actual = clock_format(due_at, zone, "%z");
    g_autoptr(GString) given = g_string_new(*offset == 'z' ? "+0000" : offset);
    g_string_replace(given, ":", "", 0);
    return !*offset || text_is(given->str, actual) ||
           fail(error, "give the local time in %s, without Z or an offset",
                g_time_zone_get_identifier(zone));
}

static bool resolve(const TimeWords *words, GTimeZone *zone, int64_t now, When *when,
                    GError **error)
{
    if (words->hour > 23 || words->minute > 59)
        return fail(error, "there is no such time of day");
    if (words->ms_ahead && words->has_clock)
        return fail(error, "give a time of day or a length of time, not both");
    if (*words->repeat && !(when->repeat = recurrence_normalize(words->repeat, error)))
        return false;
    if (!find_start(words, zone, now, when, error))
        return false;
    when->is_relative = words->is_relative && !words->has_clock;
    if (words->ms_ahead) {
        int64_t base = words->has_days_ahead ? recurrence_next(when->start, NULL, zone, now) : now;
        when->due_at = base == NEVER ? NEVER : base + words->ms_ahead;
        g_free(when->start);
        when->start = clock_format(when->due_at, zone, WALL_FORMAT);
    } else {
        when->due_at = recurrence_next(when->start, when->repeat, zone, now);
    }
    if (g_ascii_strtoll(when->start, NULL, 10) > LAST_YEAR)
        return fail(error, "that is too far ahead");
    g_autofree char *present = when_describe(now, NULL, zone);
    return when->due_at == NEVER ? fail(error, "that time has passed; it is now %s", present)
                                 : check_offset(words->offset, when->due_at, zone, error);
}

bool when_parse(const char *at, const char *repeat, GTimeZone *zone, int64_t now, When *when,
                GError **error)
{
    TimeWords words = {0};
    if (repeat && !g_regex_match_simple("^(once|one[ _-]?(time|off)|none|no|never|null|false|)$",
                                        repeat, G_REGEX_CASELESS, 0)) {
        /* "every Monday" names a day too. */
        if (*time_words_read(repeat, &words) || !*words.repeat) {
            g_autofree char *normal = recurrence_normalize(repeat, error);
            if (!normal)
                return false;
            words = (TimeWords){0};
            g_strlcpy(words.repeat, normal, sizeof words.repeat);
        }
    }
    g_autofree char *line = text_one_line(at ? at : "", MAX_SENTENCE_BYTES);
    if (*time_words_read(line, &words) || (!*line && !*words.repeat))
        return fail(error, "give the time as HH:MM, YYYY-MM-DDTHH:MM or such as +20m");
    return resolve(&words, zone, now, when, error);
}

static const char *skip_word(const char *text, const char *word)
{
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : text;
}

/* In "pack for tomorrow" and "say good morning", the time belongs to the text. */
static bool awaits_object(const char *text, const char *end)
{
    g_autofree char *start = g_strndup(text, (size_t)(end - text));
    return g_regex_match_simple("\\b(for|about|of|until|by|before|since|good|last)$", start,
                                G_REGEX_CASELESS, 0);
}

char *when_split(const char *sentence, GTimeZone *zone, int64_t now, When *when, GError **error)
{
    g_autofree char *line = text_one_line(sentence, MAX_SENTENCE_BYTES);
    size_t length = strlen(line);
    while (length && strchr(".!", line[length - 1]))
        line[--length] = '\0';
    const char *beginning = skip_word(skip_word(line, "me "), "us ");
    TimeWords words = {.is_loose = true};
    const char *text = time_words_read(beginning, &words);
    const char *end = strchr(text, ' ');
    for (; end; end = strchr(end + 1, ' ')) {
        TimeWords more = words;
        if (*time_words_read(end, &more))
            continue;
        if (words.has_clock && awaits_object(text, end))
            end = NULL;
        else
            words = more;
        break;
    }
    if (text == beginning && !end) {
        fail(error, "I found no time in that");
        return NULL;
    }
    g_autofree char *middle = g_strndup(text, end ? (size_t)(end - text) : strlen(text));
    const char *rest = middle + strspn(middle, ":- ");
    /* "every Monday and Thursday" and "on 5/3 at 10" would come at another time than was meant. */
    if (g_regex_match_simple("^(and|or|&) |(^|\\bon )\\d+/\\d+", rest, G_REGEX_CASELESS, 0)) {
        fail(error, "I understood only part of that time");
        return NULL;
    }
    return resolve(&words, zone, now, when, error)
               ? g_strdup(skip_word(skip_word(rest, "to "), "that "))
               : NULL;
}

char *when_describe(int64_t due_at, const char *repeat, GTimeZone *zone)
{
    g_autofree char *date = clock_format(due_at, zone, DATE_FORMAT);
    return g_strdup_printf("%s (%s)%s%s", date, g_time_zone_get_identifier(zone),
                           repeat ? ", repeating " : "", repeat ? repeat : "");
}
