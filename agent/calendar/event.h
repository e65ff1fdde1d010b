/* What is on in a period: each repeat expanded, with its moved and cancelled occurrences. Pure. */
#pragma once

#include "calendar/times.h"

/* Anyone can put an invitation in a calendar. */
#define CALENDAR_TAINT "the calendar"

/* Every text is someone else's. */
typedef struct {
    int64_t start, end;
    bool is_all_day, is_busy, is_zone_unknown;
    char *title, *place, *notes;
    char *rule;
    char *organizer;    /* Their address, unless it is the owner. */
    GStrv guests;       /* The other attendees, with any answer: "ana@example.org (accepted)". */
    const char *answer; /* The owner's, in words, when they were invited. */
    char *occurrence;   /* Which one of a series: the date or wall time that it first had. */
    char *url, *tag;    /* Of what holds it on a server; NULL in a read-only link. */
    int64_t id;         /* See agenda_number(). */
} Event;

void event_free(Event *event);

typedef struct {
    Period period;
    GTimeZone *zone;
    GStrv own_addresses; /* In lower case. */
    int64_t deadline;
    GPtrArray *events; /* Of Event, to which events_find() adds. */
    guint unreadable;  /* Events whose time or rule could not be read. */
    bool is_cut;       /* There were too many, or the deadline passed. */
} EventSearch;

void events_find(EventSearch *search, icalcomponent *calendar, const char *url, const char *tag);
void events_sort(GPtrArray *events);

/* When a component's series starts again within a period, without what its EXDATEs leave out. NULL
 * when its rule cannot be read. */
GArray *event_starts(Zones *zones, icalcomponent *component, Period period);
/* Its RRULE, or NULL. */
char *event_rule(icalcomponent *component);
/* One occurrence of a component. */
Event *event_new(Zones *zones, icalcomponent *component, int64_t start, GStrv own_addresses);
/* Names an occurrence in the zone of the series' first, which may be NULL: see Event. */
char *event_occurrence_name(Zones *zones, icalcomponent *series, Stamp start);

/* An ORGANIZER's or ATTENDEE's address in lower case, on one line. NULL for a NULL property. */
char *event_address(icalproperty *person);
bool event_is_own(icalproperty *person, GStrv own_addresses);
