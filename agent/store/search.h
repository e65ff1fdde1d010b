/* Finding stored messages by their words. The caller brings the index up to date first. */
#pragma once

#include "store/db.h"

/* A field that is 0 or NULL leaves nothing out. */
typedef struct {
    int64_t chat_id;
    const char *hidden_chats; /* A JSON array of ids. */
    int64_t since, until;     /* Until is the first moment that is too late. */
    int64_t own_turn_id;      /* The turn that asks, whose messages would match best. */
    /* One chat's messages from this id on, which the asker has in view. */
    int64_t shown_chat_id, shown_from;
} SearchScope;

typedef struct {
    int64_t id, chat_id, turn_id, sent_at, expires_at;
    bool is_ours;
    char *sender;  /* A name, else a key, else NULL. */
    char *text;    /* With the name of its file. */
    char *taint;   /* Set when not all of that is the sender's own. */
    int64_t score; /* FTS5's BM25, in billionths. */
} FoundMessage;

void found_message_free(FoundMessage *message);

/* Each gives an array of FoundMessage. Terms come from words_terms() or words_keywords(). */

/* Those with any of the terms in their text or sender, best first. Of a term that thousands of
 * messages have, only the newest `effort` of them are weighed. */
GPtrArray *search_best(Db *db, GStrv terms, const SearchScope *scope, int64_t limit,
                       int64_t effort);
/* Those with every term in their text, newest first. */
GPtrArray *search_all(Db *db, GStrv terms, const SearchScope *scope, int64_t limit);
/* Newest first. */
GPtrArray *search_latest(Db *db, const SearchScope *scope, int64_t offset, int64_t limit);
/* The two before a message in its chat and the two after, if sent within hours of it; in order. */
GPtrArray *search_around(Db *db, const FoundMessage *message, const SearchScope *scope);

/* A BM25 score for each of some texts that are not messages: 0 when it has none of the terms. */
int64_t *search_score_texts(const GPtrArray *texts, GStrv terms);
