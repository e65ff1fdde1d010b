#include "schedule/page_change.h"

#include "base/strv.h"
#include "base/text.h"

#include <string.h>

#define CLOCK_SLACK_MINUTES 5 /* A page may come from a cache. */
#define MAX_LINES_APART 20
#define DAY_MINUTES (24 * 60)

#define MONTH "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
#define DATE                                                                                       \
    "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}|"           \
    "(?:\\d\\d?[a-z.]{0,2} " MONTH "|" MONTH " \\d\\d?[a-z]{0,2})(?:,? \\d{4})?)"
#define CLOCK "\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?: ?[ap]\\.?m\\b)?"
/* A time of day with any date beside it, an age, or a count since 1970. */
#define STAMP                                                                                      \
    "\\b((?:" DATE "(?:T|,? (?:at )?))?" CLOCK "(?:,? (?:on )?" DATE ")?|"                         \
    "(?:\\d+|an?) (?:sec|min|hour)[a-z]* ago|\\d{10}(?:\\d{3}|\\.\\d+)?\\b)"

static GStrv lines_of(const char *text)
{
    GStrv lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *spaced = *line;
        *line = text_one_line(spaced, strlen(spaced));
    }
    return lines;
}

static bool is_just_behind(int64_t minute, int64_t present, int64_t period)
{
    int64_t behind = ((present + 1 - minute) % period + period) % period;
    return behind <= CLOCK_SLACK_MINUTES + 1;
}

/* A time of day counts in the owner's zone and in UTC. One with seconds is hardly a timetable's,
 * and counts in any zone. */
static bool is_present(const char *stamp, int64_t now, GTimeZone *zone)
{
    g_auto(GStrv) parts = g_regex_split_simple("(\\d\\d?):(\\d\\d)([:.\\d]*) ?([ap](?=\\.?m)|)",
                                               stamp, G_REGEX_CASELESS, 0);
    if (!parts[1]) {
        g_autofree char *seconds = g_strndup(stamp, 10);
        return strchr(stamp, ' ') || ABS(g_ascii_strtoll(seconds, NULL, 10) * SECOND_MS - now) <=
                                         CLOCK_SLACK_MINUTES * MINUTE_MS;
    }
    int64_t hour = g_ascii_strtoll(parts[1], NULL, 10);
    if (*parts[4])
        hour = hour % 12 + (g_ascii_tolower(*parts[4]) == 'p' ? 12 : 0);
    int64_t minute = hour * 60 + g_ascii_strtoll(parts[2], NULL, 10);
    int64_t period = *parts[3] == ':' ? 60 : DAY_MINUTES;
    g_autoptr(GDateTime) local = clock_in_zone(now, zone);
    return is_just_behind(minute, now / MINUTE_MS, period) ||
           is_just_behind(minute, g_date_time_get_hour(local) * 60 + g_date_time_get_minute(local),
                          period);
}

/* Both are split at their stamps, which have the odd places. */
static bool differs_only_in_time(GStrv line, GStrv old, int64_t now, GTimeZone *zone)
{
    guint i = 0;
    while (line[i] && old[i] &&
           (text_is(line[i], old[i]) || (i % 2 && is_present(line[i], now, zone))))
        i++;
    return !line[i] && !old[i];
}

/* Sets to NULL each pair of a line that came and one that went in which only the time moved on. */
static void drop_clock_lines(GPtrArray *came, GPtrArray *went, int64_t now, GTimeZone *zone)
{
    g_autoptr(GRegex) stamp = g_regex_new(STAMP, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (guint i = 0, next = 0; i < came->len; i++) {
        g_auto(GStrv) line = g_regex_split(stamp, came->pdata[i], 0);
        for (guint j = next; line[1] && j < MIN(went->len, next + MAX_LINES_APART); j++) {
            g_auto(GStrv) old = g_regex_split(stamp, went->pdata[j], 0);
            if (differs_only_in_time(line, old, now, zone)) {
                came->pdata[i] = went->pdata[j] = NULL;
                next = j + 1;
                break;
            }
        }
    }
}

static void append_lines(GString *change, const char *sign, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        if (lines->pdata[i])
            g_string_append_printf(change, "%s %s\n", sign, (const char *)lines->pdata[i]);
}

/* Lines are counted, so that one more "Sold out" among many is a change. */
char *page_change(const char *before, const char *after, int64_t now, GTimeZone *zone)
{
    g_auto(GStrv) old_lines = lines_of(before), new_lines = lines_of(after);
    g_autoptr(GPtrArray) came = strv_surplus(new_lines, old_lines);
    g_autoptr(GPtrArray) went = strv_surplus(old_lines, new_lines);
    drop_clock_lines(came, went, now, zone);
    g_autoptr(GString) change = g_string_new(NULL);
    append_lines(change, "+", came);
    append_lines(change, "-", went);
    return change->len ? text_take(&change) : NULL;
}
