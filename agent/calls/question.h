/* What the owner is asked and offered. */
#pragma once

#include "calls/attempt.h"

/* Stores the attempts, which have one verdict, as asked, and leaves the turn waiting for one
 * question about them all. */
void question_ask(const Pipeline *pipeline, const GPtrArray *attempts);

/* Whether a call that is about to be skipped can be kept whole for an offer. */
bool question_can_offer(const Pipeline *pipeline, const Call *call);
/* Queues one offer for the turn's offered calls, if any. Call it in the transaction that ends the
 * turn, after its reply. It is a message of its own, since the reply goes into later prompts. */
void question_offer(const Pipeline *pipeline);
/* Why a call was skipped, to follow "I did not …: ". */
char *question_why_left_out(const Pipeline *pipeline, const Call *call);
/* Says what was not done because this turn's message came in place of an answer. */
void question_tell_dropped(const Pipeline *pipeline);
