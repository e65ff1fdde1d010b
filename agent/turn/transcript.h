/* Shows stored messages to a model, keeping the sender's own words apart from all else. */
#pragma once

#include "store/messages.h"
#include "tools/tool.h"
#include "turn/prompt.h"

/* What the sender typed or spoke, borrowed; NULL for our own messages and for others' words. */
const char *transcript_own_words(const Message *message);

/* Adds the latest of the history that fits. Adds to links the URLs of the received messages
 * shown. */
void transcript_add_history(Prompt *prompt, const ToolContext *context, size_t max_tokens,
                            GStrvBuilder *links);
/* Adds all the messages that a turn answers, cut to fit, with their saved images. */
void transcript_add_new(Prompt *prompt, const ToolContext *context, const GPtrArray *messages,
                        size_t max_tokens, GStrvBuilder *links);
