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

/* Closes a question that got no answer, as a no that ends its turn. */
void approval_dismiss(Db *db, const Question *question, const char *why);
/* The same for the chat's open question if a part of it was not delivered: nobody should say yes
 * to what they have not seen whole. */
void approval_withdraw_incomplete(Db *db, int64_t chat_id);
/* The same after its day, and says so. */
void approval_expire(Db *db, const Settings *settings, const Question *question);
