/* Takes a turn from its request to its answer, in as many invocations as that needs. Each starts
 * from the store, so a new message, a change of model and a kill are all picked up in one way. */
#pragma once

#include "calls/pipeline.h"
#include "turn/live_output.h"

/* On ENGINE_ANSWERED the text is ready to send. live may be NULL. history_tokens is set to the
 * budget that the history had. */
EngineResult answer_find(Pipeline *pipeline, LiveOutput *live, size_t *history_tokens);
