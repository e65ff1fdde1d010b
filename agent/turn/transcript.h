/* Shows stored messages and calls to a model, keeping the sender's own words apart from all else.
 */
#pragma once

#include "store/calls.h"
#include "store/messages.h"
#include "tools/tool.h"
#include "turn/prompt.h"

/* These two give the same text at any later time. */
void transcript_add_message(Prompt *prompt, const ToolContext *context, const Message *message,
                            size_t max_tokens);
/* Once its turn has ended, and until the owner undoes it. */
void transcript_add_past_call(Prompt *prompt, Db *db, const Call *call, size_t max_tokens);

/* Adds the URLs that stand whole in a received message. */
void transcript_add_links(GStrvBuilder *links, const Message *message);

/* Adds the calls that the present turn has made, shortened to fit. */
void transcript_add_calls(Prompt *prompt, const GPtrArray *calls, size_t max_tokens);
/* Adds all the messages that a turn answers, cut to fit, with their saved images. */
void transcript_add_new(Prompt *prompt, const ToolContext *context, const GPtrArray *messages,
                        size_t max_tokens, int64_t first_call_at, GStrvBuilder *links);
