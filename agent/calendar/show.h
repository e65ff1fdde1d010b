/* Events in plain words, for the model and for the owner. Pure. */
#pragma once

#include "calendar/agenda.h"

/* A line for each event under its day, with its id. */
char *show_agenda(const Agenda *agenda);
/* The free stretches of at least that length: between 08:00 and 20:00 if is_by_day. */
char *show_free_time(const Agenda *agenda, int64_t length_ms, bool is_by_day);
/* For the briefing, in Markdown. */
char *show_day(const Agenda *agenda);

/* "Thu 11 Feb 2027 09:00–10:00, weekly" */
char *show_event_time(const Event *event, GTimeZone *zone);
/* "Dentist, Thu 11 Feb 2027 09:00–10:00, weekly" */
char *show_event(const Event *event, GTimeZone *zone);
/* All that the other people would get, on several lines. */
char *show_event_in_full(const Event *event, GTimeZone *zone);
