/* When a reminder, job or event comes again, by an RFC 5545 rule such as "FREQ=MONTHLY;BYDAY=1FR".
 * Pure.
 *
 * A start is a wall time, "YYYY-MM-DDTHH:MM", in no zone. Each occurrence is counted from it
 * afresh, so neither a short month nor a clock change shifts the later ones. A time that the clocks
 * skip becomes the end of the gap, and a time that they repeat occurs once. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#define WALL_FORMAT "%Y-%m-%dT%H:%M"

/* The rule, in normal form, for a rule or a few words as typed: "daily", "every 2 weeks", "30m". */
char *recurrence_normalize(const char *typed, GError **error);

/* The value of a part such as "COUNT", or NULL. A NULL rule has no parts. */
char *recurrence_part(const char *rule, const char *name);
bool recurrence_has(const char *rule, const char *name);
/* Replaces *rule by one with that part added, changed or, for a NULL value, left out. */
void recurrence_set_part(char **rule, const char *name, const char *value);

/* Its UNTIL, to the minute, or NEVER. A date alone includes the whole of that day. */
int64_t recurrence_until(const char *rule, GTimeZone *zone);

/* Whether it counts elapsed hours or minutes, and so has no time of day. */
bool recurrence_is_elapsed(const char *rule);
/* Whether it can come more than once a day. */
bool recurrence_is_within_day(const char *rule);

/* The standard skips a month that lacks the day. People mean that month's last day, which is what
 * the returned rule says. */
char *recurrence_fit_short_months(const char *rule, const char *start);

/* Appends to moments the occurrences after `after` and before `before`, at most `limit`, exactly as
 * the standard has them. False for a rule that is not supported. */
bool recurrence_expand(const char *start, const char *rule, GTimeZone *zone, int64_t after,
                       int64_t before, guint limit, GArray *moments);

/* The first occurrence later than `after`, with short months fitted, or NEVER. A NULL rule occurs
 * once, at its start. */
int64_t recurrence_next(const char *start, const char *rule, GTimeZone *zone, int64_t after);
/* The rule, which may be NULL, with a COUNT of only the occurrences later than `after`. */
char *recurrence_left_after(const char *start, const char *rule, GTimeZone *zone, int64_t after);
/* The moment of a wall time, or NEVER when there is no such date. */
int64_t recurrence_moment(const char *wall, GTimeZone *zone);
