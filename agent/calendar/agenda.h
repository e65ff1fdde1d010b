/* The events of a period, from all the calendars. Waits for the network. */
#pragma once

#include "calendar/account.h"
#include "calendar/event.h"

typedef struct {
    Period period;
    GTimeZone *zone;
    GPtrArray *events; /* Of Event, in order. */
    GString *gaps;     /* A plain line for each reason why events may be missing. */
    GString *names;    /* Of the server's calendars, when there are several. */
    guint calendars_read;
} Agenda;

void agenda_free(Agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agenda, agenda_free)

/* A calendar that fails becomes a gap. The outcome is recorded as the calendar's health. */
Agenda *agenda_read(Account *account, Period period, GTimeZone *zone);
/* Keeps the events that have all these words. */
void agenda_filter(Agenda *agenda, const char *words);
/* Gives ids to those that can be changed, and records that a model has seen this version of each.
 */
void agenda_number(Agenda *agenda, Db *db);
