/* Sets, cancels, snoozes and lists reminders and jobs, for tools, commands and the dashboard alike.
 * Call whatever writes inside a transaction. */
#pragma once

#include "schedule/when.h"
#include "store/chats.h"
#include "store/reminders.h"

#define SCHEDULE_MAX_CHARACTERS 1000
#define SCHEDULE_MAX_PENDING 500
#define SCHEDULE_MAX_PENDING_FOR_GUESTS 20

typedef struct {
    int64_t chat_id;
    bool is_guest;
    int64_t turn_id; /* For /undo; may be 0. */
    const char *text, *taint;
    const When *when;
    GTimeZone *zone;
    const char *permissions, *watch_url; /* For a job: see Reminder. */
    int64_t from_chat_id;                /* See Reminder. */
} ScheduleRequest;

/* Whether schedule_set() would accept it. */
bool schedule_check(Db *db, const ScheduleRequest *request, GError **error);
/* Returns one sentence with its number, its next two times and its rule, and nothing of its text.
 * The same one twice is stored once. */
char *schedule_set(Db *db, const ScheduleRequest *request, int64_t now, GError **error);
/* The id under which schedule_set() has stored it. */
int64_t schedule_id(Db *db, const ScheduleRequest *request);
/* Gives a reminder or job all of the request but its chats, and answers as schedule_set() does.
 * The request must have passed schedule_check_text(). */
char *schedule_change(Db *db, Reminder *reminder, const ScheduleRequest *request);
bool schedule_check_text(const ScheduleRequest *request, GError **error);

/* A pending reminder or job of the chat, or of any chat for 0. */
Reminder *schedule_find(Db *db, int64_t chat_id, int64_t id, GError **error);
/* The pending ones that are the chat's person's, or that they set for others, soonest first. A
 * guest chat has only its own. */
GPtrArray *schedule_seen_by(Db *db, const Settings *settings, int64_t chat_id, bool is_guest);
/* The one of those with that id. */
Reminder *schedule_find_own(Db *db, const Settings *settings, const Chat *chat, int64_t id,
                            GError **error);
/* turn_id may be 0. */
void schedule_cancel(Db *db, Reminder *reminder, int64_t turn_id);
/* Moves a reminder that is still to come once; one that has come, or repeats, gets an extra
 * occurrence. Answers as schedule_set() does. */
char *schedule_snooze(Db *db, Reminder *reminder, const When *when, GTimeZone *zone, bool is_guest,
                      int64_t turn_id, int64_t now, GError **error);

/* Sets due_at to the next occurrence after now, or the state to "done". Stores it. */
void schedule_advance(Db *db, Reminder *reminder, GTimeZone *zone, int64_t now);
/* For a clock that was ahead: what it set off early is due again at its right time, except a job
 * that runs once. Returns plain sentences on that, or an empty text. */
char *schedule_rewind(Db *db, GTimeZone *zone, int64_t now);
/* Makes repeating reminders keep their date and time of day in a new zone, which may make one
 * overdue; one that comes once keeps its moment. Returns how many moved, and writes nothing if none
 * did. */
guint schedule_follow_zone(Db *db, GTimeZone *zone, int64_t now);

/* "reminder" or "job". */
const char *schedule_noun(const Reminder *reminder);
/* Plain text: "#3 Wed 10 Feb 2027 17:00, daily: stretch". */
char *schedule_describe(const Reminder *reminder, GTimeZone *zone);
