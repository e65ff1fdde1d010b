#include "calendar/providers.h"

#include <stddef.h>

const CalendarProvider calendar_providers[] = {
    {"gmail", NULL,
     "In Google Calendar's settings, open your calendar and copy its secret address in iCal "
     "format. That is read-only; docs/calendar.md says how to change events too."},
    {"icloud", "https://caldav.icloud.com",
     "iCloud needs your Apple Account's address, and an app-specific password from "
     "account.apple.com."},
    {"fastmail", "https://caldav.fastmail.com",
     "Fastmail needs an app password with access to calendars, from Settings, Privacy & Security."},
    {"outlook", NULL,
     "In Outlook's settings, under Calendar, Shared calendars, publish your calendar and copy the "
     "ICS link. That is read-only."},
    {0},
};
