/* The numbers of calendar events, and what each turn wrote to the server. */
#pragma once

#include "store/db.h"

/* Returns its number, which stays the same. tag is its ETag, and may be NULL. */
int64_t event_mark_seen(Db *db, const char *url, const char *tag);
/* NULL for an unknown number. */
char *event_url(Db *db, int64_t id);
char *event_seen_tag(Db *db, int64_t id);

typedef struct {
    int64_t id, turn_id, at;
    char *url, *label;
    char *old_text, *new_text; /* iCalendar; NULL when there was no event. */
    bool is_undone;
} EventWrite;

void event_write_free(EventWrite *write);

int64_t event_write_add(Db *db, const EventWrite *write);
/* Stores the texts and is_undone. */
void event_write_save(Db *db, const EventWrite *write);
void event_write_remove(Db *db, int64_t id);
/* In the order in which to undo them, or to redo the undone ones. */
GPtrArray *event_writes_of_turn(Db *db, int64_t turn_id, bool are_undone);
