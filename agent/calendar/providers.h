/* What the common providers need for their calendars. Looking one up opens no connection. */
#pragma once

typedef struct {
    const char *name;   /* As in mail/providers.c. */
    const char *server; /* NULL when no password opens its calendars, so a link must do. */
    const char *advice;
} CalendarProvider;

/* Ends with a NULL name. */
extern const CalendarProvider calendar_providers[];
