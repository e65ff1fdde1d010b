/* iCalendar text, as libical's tree and back. Pure. */
#pragma once

#include "base/error.h"

#include <libical/ical.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(icalcomponent, icalcomponent_free)

typedef struct {
    int64_t from, until;
} Period;

/* The VCALENDAR, without to-dos and journals. With a period, events that are clearly outside it are
 * left out before parsing, which is what makes a large feed quick. */
icalcomponent *ics_parse(const char *text, size_t length, const Period *period, GError **error);
/* The lines that every VCALENDAR needs. */
void ics_add_heading(icalcomponent *calendar);
char *ics_print(icalcomponent *calendar);

/* Equal for two calendars whose events say the same, however a server has laid them out. */
char *ics_digest(icalcomponent *calendar);

/* Arrays of borrowed pointers, so that loops can nest and remove: libical has a single cursor. */
GPtrArray *ics_events(icalcomponent *calendar);
GPtrArray *ics_properties(icalcomponent *component, icalproperty_kind kind);

icalproperty *ics_first(icalcomponent *component, icalproperty_kind kind);
/* These free what they remove. */
void ics_remove(icalcomponent *component, icalproperty *property);
void ics_remove_part(icalcomponent *component, icalcomponent *part);
void ics_remove_all(icalcomponent *component, icalproperty_kind kind);
/* In place of any others of its kind. */
void ics_put(icalcomponent *component, icalproperty *property);
/* Whether the event had a line of this name that could not be read. */
bool ics_lost(icalcomponent *event, const char *name);
