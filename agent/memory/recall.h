/* The few earlier messages that bear on a request, for its prompt. */
#pragma once

#include "store/chats.h"

typedef struct {
    const Chat *chat;
    const char *words; /* The request. */
    GTimeZone *zone;
    int64_t turn_id;
    int64_t shown_from; /* The prompt shows this chat's messages from this id on. */
    size_t max_tokens;
} RecallQuery;

typedef struct {
    int64_t message_id;
    char *line;        /* With its date, chat and sender; no line end. */
    const char *taint; /* NULL when only this owner and this program wrote it. */
} Passage;

/* An array of Passage, oldest first, and often empty. A guest chat recalls only itself. An owner
 * recalls their own chats and the guest chats, never another owner's. */
GPtrArray *recall_passages(Db *db, const Settings *settings, const RecallQuery *query);
