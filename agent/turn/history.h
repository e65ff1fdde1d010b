/* What a request shows of the conversation before its turn. */
#pragma once

#include "store/conversation.h"
#include "tools/tool.h"
#include "turn/prompt.h"

#define HISTORY_MAX_TOKENS 16000

/* An entry as a model sees it. */
typedef struct {
    int64_t entry_id, turn_id;
    Piece piece;
    char *taint;
    size_t tokens;
    bool shows_messages;
    GStrv links;
} HistoryItem;

typedef struct {
    Summary *summary; /* May be NULL. */
    GArray *items;    /* Of HistoryItem: those after the summary, oldest first. */
    bool has_gap;     /* Between the two. */
    size_t tokens;
} History;

/* Reads back until it has max_tokens. Entries are shortened by budget_tokens alone, so that under
 * one budget an entry always reads the same. */
History *history_load(const ToolContext *context, size_t budget_tokens, size_t max_tokens);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* The first item from which on there are at most so many messages. */
guint history_start_for(const History *history, guint max_messages);
/* Adds the summary and the items from first up to end, marking what is left out between them. */
void history_show(const History *history, guint first, guint end, Prompt *prompt);
