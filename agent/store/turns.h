/* Turns, each the work on one request. */
#pragma once

#include "store/db.h"

typedef enum {
    TURN_PENDING,
    TURN_RUNNING,
    TURN_WAITING, /* For the answer to its question. */
    TURN_DONE,
    TURN_FAILED,
    TURN_STOPPED,
    TURN_UNFINISHED, /* For turn_move(): any of the first three. */
} TurnState;

typedef struct {
    int64_t id, chat_id;
    char *kind; /* "chat", "plan" or "job". */
    TurnState state;
    char *request; /* A job's prompt, the task after /plan, or a chat command. */
    char *input;   /* Untrusted text that a job starts with, such as a page's change. */
    char *taint;   /* The first source of untrusted text in its prompt. */
    char *plan;    /* JSON steps; NULL until the planner has been asked. */
    bool is_plan_approved;
    int64_t failures, waits;
    int64_t due_at;
    bool is_due_fixed;
    char *problem;
    int64_t created_at;
    int64_t command_id; /* The message of a chat command that stands for the whole turn. */
} Turn;

void turn_free(Turn *turn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Turn, turn_free)

/* Takes chat_id, kind, request, input, taint, plan, created_at and command_id; the turn is pending.
 */
int64_t turn_add(Db *db, const Turn *turn);
Turn *turn_get(Db *db, int64_t id);
/* The id of the same chat's previous turn that was no job or command; 0 when there is none. */
int64_t turn_before(Db *db, int64_t id);
/* The id of the chat's latest turn that was no job; 0 when there is none. */
int64_t turn_latest(Db *db, int64_t chat_id);
/* The unfinished turns of an allowed chat, or of all for 0; oldest first. */
GPtrArray *turns_open(Db *db, int64_t chat_id);
/* When the chat's count-th latest turn for messages began; 0 when it has had fewer since then. */
int64_t turns_nth_latest_start(Db *db, int64_t chat_id, int64_t count, int64_t since);
/* How many of the chat's turns since then replied, or were for a message that addressed us. */
int64_t turns_spoken_since(Db *db, int64_t chat_id, int64_t since);

/* Changes the state only if it is still `from`, so that a stopped
 * turn cannot come back. Returns whether it did. */
bool turn_move(Db *db, int64_t id, TurnState from, TurnState to, int64_t now);
/* Stores failures, waits, due_at, is_due_fixed and problem. */
void turn_save_retry(Db *db, const Turn *turn);
/* Ends the pauses of a chat's waiting turns, or of all for 0. */
void turns_bring_forward(Db *db, int64_t chat_id, bool even_if_fixed);

/* Keeps an earlier source. */
void turn_add_taint(Db *db, int64_t id, const char *source);
void turn_set_plan(Db *db, int64_t id, const char *plan, bool is_approved);
