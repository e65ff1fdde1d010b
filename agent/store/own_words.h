/* A sender's own words, apart from all that came with them. Only these give orders. */
#pragma once

#include "store/messages.h"

/* Names the source of a text that is not the sender's own, or gives NULL. */
const char *message_text_source(const Message *message);
/* What the sender typed or spoke, borrowed; NULL for our own messages and for others' words. */
const char *message_own_words(const Message *message);
/* Those of the messages that a turn answers, each followed by a line end. */
char *turn_own_words(Db *db, int64_t turn_id);
