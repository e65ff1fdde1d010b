/* A change to the calendar: worked out first, so that it can be shown, and then made. Each function
 * waits for the network. No error quotes an event. */
#pragma once

#include "calendar/event.h"
#include "calendar/resource.h"

/* As the model gave them; NULL for what it left out. */
typedef struct {
    const char *id, *title, *start, *end, *repeat, *place, *notes, *answer, *calendar;
    const cJSON *guests;
    const char *file_text; /* iCalendar whose events are to be added. */
    bool deletes;
    const char *seed; /* With the title and the start it makes a new event's UID. */
    GTimeZone *zone;
    int64_t now;
} EventWish;

typedef struct {
    int64_t id; /* 0 for a new event, until it is made. */
    char *url;
    Resource old;
    char *text;           /* NULL deletes it. */
    Event *was, *will_be; /* NULL for a new event, and for one that is cancelled. */
    GPtrArray *told;      /* The addresses of the other people who would hear of it. */
    bool is_from_then_on; /* It is to one time of a series and all later ones. */
    char *later_url,
        *later_text; /* Those times as a series of their own, unless they are cancelled. */
} EventChange;

/* An array of EventChange: one, or as many as a file has events. */
GPtrArray *change_prepare(Account *account, const EventWish *wish, GError **error);
/* One that nobody else hears of is recorded for /undo, before the server is asked. */
bool change_make(Account *account, EventChange *change, int64_t turn_id, GTimeZone *zone,
                 GError **error);
