/* Times as people and models write them: "18:00", "2027-03-05T09:00", "+20m", "in 2 hours",
 * "tomorrow at 5pm", "5 March", "every Monday and Thursday at 8 until 5 March". Pure. */
#pragma once

#include "base/error.h"

typedef struct {
    char *start, *repeat; /* See schedule/recurrence.h. */
    int64_t due_at;       /* The first occurrence, always in the future. */
    bool is_relative;     /* It was given as a length of time. */
} When;

void when_clear(When *when);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(When, when_clear)

/* All of `at` must be a time. repeat may be NULL or a word such as "once". An impossible or past
 * time is an error, which quotes nothing of the input. */
bool when_parse(const char *at, const char *repeat, GTimeZone *zone, int64_t now, When *when,
                GError **error);

/* The same for a change to `old`. What is not given stays: the day, the time of day or the repeat.
 */
bool when_change(const When *old, const char *at, const char *repeat, GTimeZone *zone, int64_t now,
                 When *when, GError **error);

typedef struct {
    int64_t at; /* Midnight when no time of day was given. */
    bool has_clock;
    bool has_day; /* Also true for a length of time. */
} Moment;

/* One time, which may be past, and may end in the name of another zone. A time of day alone is on
 * the day of `usual_day`, and a length counts from `now`. */
bool when_locate(const char *text, GTimeZone *zone, int64_t now, int64_t usual_day, Moment *moment,
                 GError **error);
/* Whether a repeat as a model gives it, which may be NULL, means that there is none. */
bool when_means_once(const char *repeat);

/* Finds the time at either end of a sentence such as "me to call Rui at 6pm", and returns the
 * rest: "call Rui". */
char *when_split(const char *sentence, GTimeZone *zone, int64_t now, When *when, GError **error);

/* "Wednesday 10 February 2027 at 17:00 (America/Los_Angeles), repeating daily" */
char *when_describe(int64_t due_at, const char *repeat, GTimeZone *zone);
