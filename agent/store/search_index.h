/* Keeps the FTS5 index of the messages up to date.
 *
 * FTS5 keeps the words of a deleted row until its table is rewritten. So there are two tables:
 * search_new is small, and holds what people delete most, the newest and the disappearing messages;
 * search_old holds the rest, and is rewritten a little at a time.
 * Only this file writes to them, so any client may insert messages. */
#pragma once

#include "store/db.h"

/* For SQL: the messages that can be found. Not commands, notices or deleted messages. */
#define IS_SEARCHABLE                                                                              \
    "kind NOT IN ('deleted', 'reaction') AND (text <> '' OR media_name NOT NULL) AND "             \
    "iif(is_ours, in_history, text NOT GLOB '/*' OR turn_id NOT NULL)"

/* The `chat` column is this sign and the chat's id. words_of() never gives the sign. */
#define SEARCH_CHAT_SIGN "§"

/* Indexes what is new or changed, unless more is waiting than one short step can do. */
void search_index_refresh(Db *db);
/* Indexes all that is new or changed, however long it takes, and logs its progress. Each step is
 * committed, so a kill loses only the one under way. */
void search_index_catch_up(Db *db);

/* Whether search_index_tidy() has enough to do. */
bool search_index_is_untidy(Db *db);
/* Catches up, and rewrites the tables that still hold deleted words. */
void search_index_tidy(Db *db);
