/* Searching all that is kept: messages, daily notes and facts. */
#pragma once

#include "store/chats.h"

typedef struct {
    const char *words; /* Without any, the latest messages are listed. */
    const Chat *asker;
    /* Keeps to one chat's messages. NULL takes in the facts, the daily notes, and every chat but
     * those of other owners. */
    const Chat *chat;
    int64_t since, until; /* 0 for no limit. */
    int64_t offset;       /* How many messages earlier pages have shown. */
    GTimeZone *zone;
    size_t max_tokens;
    int64_t turn_id; /* Its own messages are left out. */
    int64_t call_id; /* When set, this call's result is erased with any message that it shows. */
} HistoryQuery;

/* A line for each result, with its date and source; empty when there are none. The text is
 * untrusted. */
char *history_search(Db *db, const Settings *settings, const HistoryQuery *query, GError **error);
