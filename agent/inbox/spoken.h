/* Hears a voice note that follows a question before the question is withdrawn for it, since it may
 * be a mere yes or no. */
#pragma once

#include "store/messages.h"
#include "store/questions.h"

/* Whether it must be heard first, in a process of its own as for a command. */
bool spoken_may_answer(const Message *message, const Question *question);

/* In that process: gives the message its words, and hands it back as new. */
bool spoken_hear(Db *db, const Settings *settings, const Message *message, GError **error);
