/* The owner's answers to questions. */
#pragma once

#include "store/chats.h"
#include "store/questions.h"

/* The choice that a text stands for ("yes", "no", "always" or "later"), or NULL when it is no
 * answer. choices is as in Question; a number picks one by position. */
const char *approval_parse(const char *text, const char *choices);

/* Applies a choice to an open question; call inside a transaction. False when it was closed. */
bool approval_answer(Db *db, const Settings *settings, const Question *question,
                     const char *choice);

/* Closes a question that got no answer, as a no that ends its turn. */
void approval_dismiss(Db *db, const Question *question, const char *why);
/* The same for the chat's open question if a part of it was not delivered: nobody should say yes
 * to what they have not seen whole. */
void approval_withdraw_incomplete(Db *db, int64_t chat_id);
/* The same after its ten minutes, and says so. */
void approval_expire(Db *db, const Settings *settings, const Question *question);
