/* Reads the English and ISO phrases that name a time, without working out which moment it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define EVERY_DAY 0x7FU
#define WORKING_DAYS 0x1FU

/* What was not said is 0. */
typedef struct {
    int year, month, day;
    unsigned weekdays, skipped_weekdays; /* Monday is the lowest bit. */
    int position; /* Among those weekdays of a month: 1 in "first Friday", -1 for the last. */
    bool has_days_ahead; /* "today", "tomorrow", "in 3 days". */
    int days_ahead, months_ahead;
    int64_t ms_ahead;
    bool is_relative; /* "in …" or "+…". */
    bool is_next;     /* "next Friday" is never today. */
    bool has_clock;
    int hour, minute;
    bool is_half_unknown; /* "at 6". */
    bool has_half;        /* "am" or "pm". */
    bool has_minutes;
    bool has_at;   /* Of all that a time of day can be written with, only "at" is surely English. */
    bool is_loose; /* Set beforehand for a person's words, in which "5:30" may be 17:30. */
    int usual_hour;   /* Of "morning", "afternoon", "evening" or "tonight". */
    char offset[8];   /* "Z" or "+01:00" after the clock. */
    char repeat[32];  /* As typed. */
    char until[48];   /* The words after "until", or "in 5 days" for "for 5 days". */
    bool ends_before; /* That time itself is left out. */
    int count;        /* "5 times". */
} TimeWords;

/* Adds the phrases at the start of text to words, and returns what follows them. */
const char *time_words_read(const char *text, TimeWords *words);

/* Whether what is left as a reminder's text still speaks of its time, as "except holidays" does.
 * follows_time and precedes_time say on which sides a time was read. */
bool time_words_are_left(const char *text, const TimeWords *words, bool follows_time,
                         bool precedes_time);
