/* Where words linger in the database besides the conversation: the audit log, recordings, notices
 * and commands. */
#pragma once

#include "store/db.h"

/* Gives the text without what is to be forgotten, or NULL when it has none of it. */
typedef char *(*Scrubber)(const char *text, const void *data);

/* How many records the scrubber would change, not counting chat commands. Reads whole tables. */
int64_t traces_count(Db *db, Scrubber scrub, const void *data);
/* Changes them. What an open turn or an unsent reply still needs is left. */
void traces_scrub(Db *db, Scrubber scrub, const void *data);

/* The ids of these messages, and of the others of their turns. Both are JSON arrays. */
char *traces_with_turns(Db *db, const char *message_ids);
/* A JSON array with the opening of each of our own among them. */
char *traces_openings(Db *db, const char *message_ids);
/* The numbers of the pending reminders and jobs that the scrubber would change. */
GArray *traces_in_reminders(Db *db, const char *chat_ids, Scrubber scrub, const void *data);

/* Work that is agreed to and not finished, as the caller's own text. */
void forgetting_queue(Db *db, const char *traces);
/* The oldest, or NULL. */
char *forgetting_next(Db *db);
void forgetting_finish(Db *db, const char *traces);
