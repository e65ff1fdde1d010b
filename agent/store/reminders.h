/* Reminders and jobs, which share one table and one series of numbers. */
#pragma once

#include "store/db.h"

typedef enum {
    REMINDER_PENDING,
    REMINDER_DONE,
    REMINDER_CANCELLED,
} ReminderState;

typedef struct {
    int64_t id, chat_id;
    int64_t from_chat_id; /* The owner's chat that set it for someone else, or 0. */
    char *text;           /* A job's prompt. */
    char *taint;
    char *start, *repeat; /* See schedule/recurrence.h; repeat is NULL for one that comes once. */
    char *zone;           /* In which due_at was worked out. */
    int64_t due_at, fired_at;
    ReminderState state;
    int64_t set_in_turn, cancelled_in_turn;
    char *permissions; /* Set for a job, and only for one: [{"tool", "target"}]. */
    int64_t job_turn;  /* A job's latest turn. */
    char *watch_url;
    char *topic;       /* Where in the chat it was set; reminder_add() finds that out. */
    bool is_page_down; /* The owner has been told that it cannot be fetched. */
    bool is_failing;   /* The owner has been told that the turn for a change failed. */
} Reminder;

void reminder_free(Reminder *reminder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reminder, reminder_free)

/* Adds it as pending, and returns its id. */
int64_t reminder_add(Db *db, const Reminder *reminder);
/* Stores all that can change: not its chats or set_in_turn. A new watch starts afresh. */
void reminder_save(Db *db, const Reminder *reminder);
Reminder *reminder_get(Db *db, int64_t id);
/* The reminder, not job, that the chat got last. */
Reminder *reminder_last_fired(Db *db, int64_t chat_id);

/* Lists are soonest first. The pending ones of a chat, or of all for 0. */
GPtrArray *reminders_pending(Db *db, int64_t chat_id);
/* Those due in a channel's allowed chats and, with_strays, in the terminal and in chats that are no
 * longer allowed. */
GPtrArray *reminders_due(Db *db, const char *channel, bool with_strays, int64_t now);
/* When the first of them is due, or NEVER. */
int64_t reminders_next_due(Db *db, const char *channel, bool with_strays);
/* The repeating ones, due after now, that were worked out in another zone. */
GPtrArray *reminders_outside_zone(Db *db, const char *zone, int64_t now);
/* Those, not cancelled, that last came after that time. */
GPtrArray *reminders_fired_after(Db *db, int64_t time);
/* Those that a turn set or cancelled. */
GPtrArray *reminders_of_turn(Db *db, int64_t turn_id);

/* Keeps the reminder as it is stored now, unless the turn has changed it already. */
void reminder_keep_version(Db *db, int64_t id, int64_t turn_id);
/* The kept versions of what a turn changed, each with the reminder's id, its text and its times. */
GPtrArray *reminder_versions(Db *db, int64_t turn_id, bool are_undone);
/* Keeps it as it is stored now in place of that version, which the caller is about to put back. */
void reminder_swap_version(Db *db, int64_t id, int64_t turn_id, bool is_undone);

/* The job that started a turn, or NULL. */
Reminder *job_of_turn(Db *db, int64_t turn_id);
/* What a watched page said last time; NULL before the first look. */
char *job_watched_text(Db *db, int64_t id);
/* Clears is_page_down. change, unless NULL, becomes the input of the job's latest turn. */
void job_save_watched_text(Db *db, int64_t id, const char *text, const char *change);
/* Takes back the latest job_save_watched_text(), so that the next look finds its change again. */
void job_rewind_watch(Db *db, int64_t id);
