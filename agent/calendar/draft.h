/* An event as it is being changed: one that comes once, a whole series, or one time of it. Pure.
 * No error quotes the event. */
#pragma once

#include "calendar/event.h"

typedef struct {
    icalcomponent *calendar;
    Zones *zones;
    GTimeZone *zone; /* The owner's. */
    GStrv own_addresses;
    int64_t now;
    icalcomponent *series;  /* The event, or the series' first. NULL if only some times are here. */
    icalcomponent *target;  /* That, or the component of the one time. */
    bool counts_from_first; /* The series is shown and moved by its first time, not its next. */
} Draft;

/* Takes the calendar, or makes one with a new event of that UID for NULL. */
Draft *draft_new(icalcomponent *calendar, const char *uid, GTimeZone *zone, GStrv own_addresses,
                 int64_t now);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* When a time of the series, by its name in Event, was first to start; or NEVER. */
int64_t draft_find_time(const Draft *draft, const char *occurrence, GError **error);
/* Narrows it to that one time. */
bool draft_choose(Draft *draft, const char *occurrence, GError **error);
bool draft_is_series(const Draft *draft);
/* The start of the target; of a series, the next one after `after` if there is any. */
int64_t draft_start(const Draft *draft, int64_t after);
Event *draft_describe(const Draft *draft);
/* The components that a change to the target concerns: all, for a whole series. Borrowed. */
GPtrArray *draft_concerned(const Draft *draft);

/* NULL leaves a text as it is, and an empty one removes it. */
void draft_set_text(Draft *draft, icalproperty_kind kind, const char *text);
/* Removes the one time. False when nothing would be left. */
bool draft_remove_occurrence(Draft *draft);
/* Marks it as changed, and returns the text. */
char *draft_finish(Draft *draft, bool is_rescheduled);
