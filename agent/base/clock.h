/* Time. Every stored time is in milliseconds since 1970; deadlines use the monotonic clock. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
#define NEVER INT64_MAX

int64_t clock_now(void);

int64_t clock_deadline(int64_t timeout_ms);
/* Milliseconds until a deadline, as poll() takes them: 0 once it has passed, -1 for NEVER. */
int clock_left_ms(int64_t deadline);

GDateTime *clock_in_zone(int64_t time, GTimeZone *zone);
/* With g_date_time_format() codes. */
char *clock_format(int64_t time, GTimeZone *zone, const char *format) G_GNUC_STRFTIME(3);
int64_t clock_start_of_day(int64_t time, GTimeZone *zone);
/* The start of the day so many days later, or earlier. Not every day has 24 hours. */
int64_t clock_days_on(int64_t time, int days, GTimeZone *zone);
