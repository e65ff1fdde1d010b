/* The owner's answers to questions. */
#pragma once

#include "store/chats.h"
#include "store/questions.h"

/* Applies a choice to an open question; call inside a transaction. False when it was closed. */
bool approval_answer(Db *db, const Settings *settings, const Question *question,
                     const char *choice);
/* The same for a code; question may be NULL. Returns what to tell the owner, or NULL if it was
 * the right one. */
const char *approval_confirm(Db *db, const Settings *settings, const Question *question,
                             const char *code);

/* An answer from the dashboard. An earlier one may still lie at the chat's service, so it is held
 * until the chat has been read. False when the question is closed or has such an answer already. */
bool approval_give(Db *db, const Settings *settings, const Question *question, const char *choice);
/* Applies the held answer, once all that was sent before it has been handled. */
void approval_release(Db *db, const Settings *settings, const Question *question);
/* Tells the chat if the question has been closed in another way than by its held answer. */
void approval_tell_if_overtaken(Db *db, const Settings *settings, const Chat *chat,
                                int64_t question_id);

/* Closes a question that got no answer, as a no that ends its turn. */
void approval_dismiss(Db *db, const Question *question, const char *why);
/* The same for the chat's open question if a part of it was not delivered: nobody should say yes
 * to what they have not seen whole. */
void approval_withdraw_incomplete(Db *db, int64_t chat_id);
/* The same after its day, and says so. */
void approval_expire(Db *db, const Settings *settings, const Question *question);
