/* Questions to the owner. A chat has at most one open. */
#pragma once

#include "base/clock.h"
#include "store/db.h"

#define QUESTION_LIFETIME_MS DAY_MS

typedef enum {
    QUESTION_YES,
    QUESTION_NO,
    QUESTION_ALWAYS,
    QUESTION_LATER, /* Also one that made way, unanswered. */
    QUESTION_OPEN,
} QuestionState;

typedef struct {
    int64_t id, chat_id, turn_id;
    char *kind;         /* "call" (all that its turn has asked), "offer", "plan" or "memory". */
    int64_t subject_id; /* The call, the turn or the proposal. */
    char *token;        /* Random; buttons carry it. */
    char *text;
    char *choices; /* Such as "yes no always". */
    int64_t asked_at;
    int64_t delivered_at; /* By the service's clock, like the answers; 0 until then. */
    int64_t expires_at;   /* By ours. */
    QuestionState answer;
    char *code;        /* What the owner must type in place of a yes; may be NULL. */
    char *held_choice; /* From the dashboard: see approval_give(). */
    int64_t answered_at;
} Question;

void question_free(Question *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Question, question_free)

/* Takes chat_id, turn_id, kind, subject_id, text, choices, code and asked_at. An open offer makes
 * way, and so does a memory question, whose proposal stays in the inbox. */
int64_t question_add(Db *db, const Question *question);
Question *question_get(Db *db, int64_t id);
Question *question_open_in(Db *db, int64_t chat_id);
GPtrArray *questions_open(Db *db);
/* Those of them for which no answer is held, oldest first. */
GPtrArray *questions_unanswered(Db *db);

void question_mark_delivered(Db *db, int64_t id, int64_t delivered_at, int64_t now);
/* Until it is delivered again, nothing answers it. */
void question_mark_unseen(Db *db, int64_t id);
/* Whether we have sent the chat anything else since the question. */
bool question_is_buried(Db *db, const Question *question);
/* Returns how many there have been. */
int64_t question_count_wrong_code(Db *db, int64_t id);
/* Blanks the chat's latest codes in a message and in what it quotes, so that no model sees one. */
void questions_hide_codes(Db *db, int64_t chat_id, int64_t message_id);
/* The state in which a choice such as "yes" leaves a question. */
QuestionState question_state_after(const char *choice);
/* Closes an open question. False when it was closed already. */
bool question_move(Db *db, int64_t id, QuestionState answer);
/* False when it is closed, or an answer is held already. */
bool question_hold_answer(Db *db, int64_t id, const char *choice, int64_t now);
/* For the run's timeline. place is such as "the chat". */
void question_record_answer(Db *db, int64_t id, const char *place, int64_t at);
