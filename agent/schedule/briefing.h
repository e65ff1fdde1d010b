/* The daily briefing, which needs no model. */
#pragma once

#include "store/chats.h"

/* When the next one for this chat's person is due, which may have passed. BRIEFING_TIME must be
 * set. A missed one is due only until its day ends. */
int64_t briefing_due_at(Db *db, const Settings *settings, const Chat *chat, GTimeZone *zone,
                        int64_t now);

/* In Markdown: news (which may be NULL), the person's reminders of today and a recap of their
 * yesterday. Counts today's briefing as sent. Sets *taint when it quotes a tainted reminder. */
char *briefing_take(Db *db, const Settings *settings, const Chat *chat, const char *news,
                    GTimeZone *zone, int64_t now, char **taint);
