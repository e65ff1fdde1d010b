/* The times of events, in whatever zone they were written. Pure. */
#pragma once

#include "calendar/ics.h"

/* Knows the zones of one calendar. Days and floating times are read in the owner's. */
typedef struct Zones Zones;
Zones *zones_new(icalcomponent *calendar, GTimeZone *owners);
void zones_free(Zones *zones);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zones, zones_free)

typedef struct {
    int64_t at;      /* To the minute. NEVER when there is none. */
    GTimeZone *zone; /* Borrowed from Zones. */
    char wall[20];   /* As in schedule/recurrence.h. */
    bool is_day;
    bool is_zone_unknown; /* So the owner's stands in. */
} Stamp;

/* property may be NULL. Of a period, this gives the start. */
Stamp stamp_read(Zones *zones, icalproperty *property);
/* An event's DTSTART, and its RECURRENCE-ID: when a changed time of a series was first to start. */
#define stamp_start(zones, event) stamp_read(zones, ics_first(event, ICAL_DTSTART_PROPERTY))
#define stamp_original(zones, event) stamp_read(zones, ics_first(event, ICAL_RECURRENCEID_PROPERTY))
/* A property for that moment, in the form of `like`: a day, in UTC, floating or in its zone. */
icalproperty *stamp_write(Zones *zones, icalproperty_kind kind, int64_t at, icalproperty *like);
/* A DTSTART for a day, or for a time in a zone, whose definition is added to the calendar. */
icalproperty *stamp_new_start(icalcomponent *calendar, int64_t at, bool is_day, GTimeZone *zone);

/* When an occurrence of the event ends, given when it starts. */
int64_t stamp_end(Zones *zones, icalcomponent *event, int64_t start);
/* Moves a moment by the face of the clock, so that a clock change does not add or take an hour. */
int64_t stamp_shift(int64_t at, int64_t wall_ms, GTimeZone *zone);
/* By how much the face of the clock differs between two moments. */
int64_t stamp_distance(int64_t from, int64_t to, GTimeZone *zone);
