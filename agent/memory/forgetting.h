/* The second half of /forget: taking words out of everything else that holds them.
 *
 * "Traces" is a JSON text that says what was found and is to go. */
#pragma once

#include "store/chats.h"

/* Looks for the terms, and for any code or password that stands beside them in `forgotten` or in
 * a message. Leaves the conversations of other owners alone. Reads whole tables.
 * NULL without an error when there is nothing. */
char *forgetting_find(Db *db, const Settings *settings, const Chat *chat, GStrv terms,
                      const char *forgotten, GError **error);
/* Markdown that shows what would go. */
char *forgetting_describe(const char *traces);

/* Erases the messages at once, and leaves the rest to forgetting_sweep(). */
void forgetting_begin(Db *db, const char *traces);
/* Scrubs the records, the notes and the log. Safe to kill. Returns whether there was any work. */
bool forgetting_sweep(Db *db, const Settings *settings);
