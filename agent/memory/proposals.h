/* The memory inbox: the owner decides on facts under MEMORY_SAVE=ask, and on what /forget found. */
#pragma once

#include "store/chats.h"
#include "store/proposals.h"
#include "store/questions.h"

/* Fills in the question about the chat's oldest proposal that has not been asked about, and marks
 * it asked. The caller frees out->text, and only that. False when there is none. */
bool proposals_next_question(Db *db, const Chat *chat, Question *out);

/* choice is "yes" or "no"; any other leaves the proposal in the inbox. Safe to repeat. Returns the
 * reply in Markdown. */
char *proposal_answer(Db *db, const Settings *settings, int64_t id, const char *choice,
                      GError **error);

/* One plain line. */
char *proposal_wording(const Proposal *proposal);
/* Markdown: the fact, its last day, and a warning that names the source of a tainted one. */
char *proposal_describe(const Proposal *proposal);
