#include "memory/day.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

static GDateTime *midnight_of(const char *day, GTimeZone *zone)
{
    g_autofree char *iso = g_strconcat(day, "T00:00:00", NULL);
    return g_date_time_new_from_iso8601(iso, zone);
}

char *day_of(int64_t time, GTimeZone *zone)
{
    return clock_format(time, zone, "%Y-%m-%d");
}

char *day_today(Db *db, const Settings *settings)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    return day_of(clock_now(), zone);
}

bool day_is_valid(const char *text)
{
    /* ISO 8601 has other forms of a date, such as 2027-W05-1. */
    if (strlen(text) != strlen("YYYY-MM-DD") || *text == '0' || text[7] != '-')
        return false;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) midnight = midnight_of(text, utc);
    return midnight != NULL;
}

char *day_parse(const char *text, const char *today, GError **error)
{
    if (!text_is_set(text) || g_ascii_strcasecmp(text, "today") == 0)
        return g_strdup(today);
    if (g_ascii_strcasecmp(text, "yesterday") == 0) {
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        return day_of(day_start(today, utc) - DAY_MS, utc);
    }
    if (day_is_valid(text))
        return g_strdup(text);
    g_autofree char *shown = text_one_line(text, 40);
    fail(error, "\"%s\" is not a day; use today, yesterday or YYYY-MM-DD", shown);
    return NULL;
}

int64_t day_start(const char *day, GTimeZone *zone)
{
    g_autoptr(GDateTime) midnight = midnight_of(day, zone);
    return midnight ? g_date_time_to_unix(midnight) * SECOND_MS : 0;
}
