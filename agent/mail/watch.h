/* Jobs that wait for a mail. */
#pragma once

#include "mail/search.h"

/* A job's watch is this, followed by a query. */
#define MAIL_WATCH_PREFIX "mail:"

/* The query in a job's watch, or NULL when it watches something else. Borrowed. */
const char *mail_watch_query(const char *watch);

/* The matching mails that have come since the look that left *mark, which is then moved on.
 * The first look, with a NULL mark, goes back to the time `since`. */
Matches *mail_watch_look(const Settings *settings, Db *db, const char *query, GTimeZone *zone,
                         int64_t since, char **mark, GError **error);
