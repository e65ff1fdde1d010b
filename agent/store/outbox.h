/* What is decided but not yet known to have reached the server: a row for each part of a reply. */
#pragma once

#include "store/db.h"

typedef enum {
    OUTGOING_PENDING,
    OUTGOING_SENDING,
    OUTGOING_SENT,
    OUTGOING_REFUSED,
    OUTGOING_CANCELLED,
} OutgoingState;

typedef struct {
    int64_t id, chat_id, message_id;
    char *text;             /* In the channel's markup; a file's caption. */
    char *file, *file_name; /* A private copy's path, and the name to show; NULL for text. */
    char *send_key;         /* Fixed before the first attempt, so that a retry can spot itself. */
    int64_t question_id;
    char *question_token, *choices; /* For buttons, on a question's last part; else NULL. */
    OutgoingState state;
    int64_t attempts; /* Before this one. */
    int64_t unknowns; /* Those of them that may have arrived. */
    int64_t created_at, due_at, not_before;
    char *problem;
} Outgoing;

void outgoing_free(Outgoing *outgoing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outgoing, outgoing_free)

/* Takes chat_id, message_id, text, file, file_name, send_key, question_id and created_at. Call it
 * in the transaction that decides the reply: apart, a crash loses or repeats one. */
void outbox_add(Db *db, const Outgoing *part);

/* The oldest unsent part of each allowed chat of a channel. */
GPtrArray *outbox_heads(Db *db, const char *channel);
/* The last part of each of the chat's replies that are still to be sent. */
GPtrArray *outbox_last_parts(Db *db, int64_t chat_id);
/* The part sent under this id of ours or of the service's, or NULL. */
Outgoing *outbox_find(Db *db, const char *id);

/* False when it is no longer pending. */
bool outbox_mark_sending(Db *db, int64_t id);
/* The reply's next part becomes due at next_part_at. */
void outbox_mark_sent(Db *db, int64_t id, const char *external_id, int64_t sent_at,
                      int64_t next_part_at);
void outbox_mark_retry(Db *db, int64_t id, const char *problem, bool may_have_arrived,
                       int64_t due_at, int64_t not_before);
/* Returns whether it is the first part of its reply to be given up. */
bool outbox_mark_refused(Db *db, int64_t id, const char *problem);
/* For a part that was accepted and then not delivered: it waits again, unless its reply has been
 * cancelled since. */
void outbox_take_back(Db *db, int64_t id, const char *problem);
void outbox_cancel_message(Db *db, int64_t message_id);

/* Before outbox_recover(): delays the next attempt at what a killed run left in flight. */
void outbox_hold_in_flight(Db *db, const char *channel, int64_t not_before);
/* At the start of a run: what the last one left in flight is unknown, and short back-offs end. */
void outbox_recover(Db *db, const char *channel);
/* Drops the unsent parts of one question, or (0) of the chat's answers from the model, but never a
 * reminder or a notice. Returns whether there were any. */
bool outbox_cancel(Db *db, int64_t chat_id, int64_t question_id);
/* Whether any part of the question may be on the owner's screen. */
bool outbox_has_tried_question(Db *db, int64_t question_id);
/* Whether any part of the question was given up. */
bool outbox_has_refused_question(Db *db, int64_t question_id);
