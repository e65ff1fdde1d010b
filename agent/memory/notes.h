/* Notes: the owner's daily log in state/notes/YYYY-MM-DD.md. */
#pragma once

#include "store/chats.h"

/* Adds a finished turn of an owner's chat to the day's note, once: the request and the actions.
 * A turn with a disappearing or deleted message is left out. A failure is logged. */
void notes_log_turn(Db *db, const Settings *settings, const Chat *chat, GTimeZone *zone,
                    int64_t turn_id);
/* Takes a turn that began at created_at out of the notes. */
bool notes_erase_turn(const Settings *settings, int64_t turn_id, int64_t created_at,
                      GError **error);

/* Takes the lines that match out of every day's note. With a count, it only counts them. */
bool notes_erase_lines(const Settings *settings, bool (*matches)(const char *, const void *),
                       const void *data, guint *count, GError **error);

/* Adds text from elsewhere to a day's note, unless it is there. */
bool notes_add_text(const Settings *settings, const char *day, const char *text, GError **error);

/* The days that have a note, newest first. */
GStrv notes_days(const Settings *settings);

typedef struct {
    char *text;
    int64_t turn_id; /* 0 for a line that the program did not write. */
} NoteLine;

#define NOTE_TURN_MARK " <!-- turn:"
#define NOTE_ACTIONS " → " /* Stands between a turn's request and its actions. */

/* An array of NoteLine without the blank ones; empty when the day has no note. Of the turns it has
 * those of the reader's person, or none when that is NULL. */
GPtrArray *notes_read(Db *db, const Settings *settings, const Chat *reader, const char *day,
                      GError **error);
