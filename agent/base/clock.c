#include "base/clock.h"

int64_t clock_now(void)
{
    return g_get_real_time() / 1000;
}

int64_t clock_deadline(int64_t timeout_ms)
{
    return g_get_monotonic_time() / 1000 + timeout_ms;
}

int clock_left_ms(int64_t deadline)
{
    if (deadline == NEVER)
        return -1;
    int64_t left = deadline - clock_deadline(0);
    return (int)CLAMP(left, 0, G_MAXINT);
}

GDateTime *clock_in_zone(int64_t time, GTimeZone *zone)
{
    /* Senders choose their timestamps, and GDateTime ends with the year 9999. */
    static const int64_t latest_second = INT64_C(253370764800);
    g_autoptr(GDateTime) utc =
        g_date_time_new_from_unix_utc(CLAMP(time / SECOND_MS, 0, latest_second));
    return g_date_time_to_timezone(utc, zone);
}

char *clock_format(int64_t time, GTimeZone *zone, const char *format)
{
    g_autoptr(GDateTime) local = clock_in_zone(time, zone);
    return g_date_time_format(local, format);
}

int64_t clock_start_of_day(int64_t time, GTimeZone *zone)
{
    g_autoptr(GDateTime) local = clock_in_zone(time, zone);
    int year = 0, month = 0, day = 0;
    g_date_time_get_ymd(local, &year, &month, &day);
    g_autoptr(GDateTime) midnight = g_date_time_new(zone, year, month, day, 0, 0, 0);
    return g_date_time_to_unix(midnight) * SECOND_MS;
}

int64_t clock_days_on(int64_t time, int days, GTimeZone *zone)
{
    return clock_start_of_day(clock_start_of_day(time, zone) + days * DAY_MS + DAY_MS / 2, zone);
}
