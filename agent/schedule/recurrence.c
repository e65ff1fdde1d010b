#include "schedule/recurrence.h"

#include "base/text.h"

#include <string.h>

#define MIN_INTERVAL_MINUTES 5
#define MAX_REPEAT_BYTES 100
#define DAY_MINUTES (24 * 60)

typedef struct {
    const char *noun, *adverb;
    int minutes, days, months; /* One of them is set. */
    bool skips_weekends;
} Unit;

/* Minutes come before months, so that "30m" means minutes. */
static const Unit units[] = {
    {"minute", NULL, .minutes = 1},
    {"hour", "hourly", .minutes = 60},
    {"day", "daily", .days = 1},
    {"week", "weekly", .days = 7},
    {"weekday", "weekdays", .days = 1, .skips_weekends = true},
    {"month", "monthly", .months = 1},
    {"year", "yearly", .months = 12},
};

static const Unit *parse(const char *repeat, int *count)
{
    if (strlen(repeat) > MAX_REPEAT_BYTES)
        return NULL;
    g_autofree char *lower = g_ascii_strdown(repeat, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*(?:every\\s+)?([1-9][0-9]{0,2}|other\\b|)\\s*([a-z]+?)s?\\s*$", lower, 0, 0);
    if (g_strv_length(parts) < 3)
        return NULL;
    *count = text_is(parts[1], "other") ? 2 : MAX((int)g_ascii_strtoll(parts[1], NULL, 10), 1);
    const char *word = text_is(parts[2], "hr") ? "hour" : parts[2];
    for (const Unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++)
        if (g_str_has_prefix(unit->noun, word) || text_is(unit->adverb, word))
            return unit->skips_weekends && *count > 1 ? NULL : unit;
    return NULL;
}

char *recurrence_normalize(const char *typed, GError **error)
{
    int count = 0;
    const Unit *unit = parse(typed, &count);
    if (!unit)
        fail(error, "a repeat is hourly, daily, weekdays, weekly, monthly, yearly, or such as "
                    "\"every 2 weeks\"");
    else if (unit->minutes && unit->minutes * count < MIN_INTERVAL_MINUTES)
        fail(error, "nothing repeats more often than every %d minutes", MIN_INTERVAL_MINUTES);
    else
        return count == 1 ? g_strdup(unit->adverb)
                          : g_strdup_printf("every %d %ss", count, unit->noun);
    return NULL;
}

bool recurrence_is_within_day(const char *repeat)
{
    int count = 0;
    const Unit *unit = repeat ? parse(repeat, &count) : NULL;
    return unit && unit->minutes && unit->minutes * count < DAY_MINUTES;
}

/* Wall times are held as UTC, where every day has 24 hours. */
static int64_t moment_of(GDateTime *wall, GTimeZone *zone)
{
    g_autoptr(GDateTime) local =
        g_date_time_new(zone, g_date_time_get_year(wall), g_date_time_get_month(wall),
                        g_date_time_get_day_of_month(wall), g_date_time_get_hour(wall),
                        g_date_time_get_minute(wall), 0);
    return local ? g_date_time_to_unix(local) * SECOND_MS : NEVER;
}

int64_t recurrence_next(const char *start, const char *repeat, GTimeZone *zone, int64_t after)
{
    g_autofree char *iso = g_strconcat(start, ":00Z", NULL);
    g_autoptr(GDateTime) first = g_date_time_new_from_iso8601(iso, NULL);
    if (!first)
        return NEVER;
    int64_t first_at = moment_of(first, zone);
    int count = 0;
    const Unit *unit = repeat ? parse(repeat, &count) : NULL;
    if (!unit)
        return first_at > after ? first_at : NEVER;
    int64_t elapsed = after - first_at;
    if (unit->minutes) {
        int64_t interval = MINUTE_MS * unit->minutes * count;
        return elapsed < 0 ? first_at : first_at + (elapsed / interval + 1) * interval;
    }
    int64_t longest_step = DAY_MS * count * (unit->days + unit->months * 31);
    for (int step = (int)MAX(elapsed / longest_step - 1, 0);; step++) {
        g_autoptr(GDateTime) wall = unit->months
                                        ? g_date_time_add_months(first, step * count * unit->months)
                                        : g_date_time_add_days(first, step * count * unit->days);
        if (!wall)
            return NEVER;
        int64_t moment = moment_of(wall, zone);
        if (moment > after &&
            !(unit->skips_weekends && g_date_time_get_day_of_week(wall) > G_DATE_FRIDAY))
            return moment;
    }
}
