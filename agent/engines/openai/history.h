/* The messages of one turn, kept within the server's window as its steps add up. Ollama would
 * otherwise drop the oldest without a word, and the owner's request with them. */
#pragma once

#include "engines/engine.h"
#include "engines/openai/stream.h"

typedef struct OpenaiHistory OpenaiHistory;

/* Borrows the request. */
OpenaiHistory *openai_history_new(const EngineRequest *request);
void openai_history_free(OpenaiHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenaiHistory, openai_history_free)

/* A step with calls. Follow it with one result for each, in order. */
void openai_history_add_step(OpenaiHistory *history, const char *narration,
                             const OpenaiStream *reply);
void openai_history_add_result(OpenaiHistory *history, const CallAnswer *answer);

/* Shortens the steps, oldest first and each with a note that says so, until the request takes at
 * most max_tokens. The prompt is never touched, and the last step always gets a little room. */
void openai_history_fit(OpenaiHistory *history, size_t max_tokens);
size_t openai_history_tokens(const OpenaiHistory *history);

/* Puts a note in place of every image, now and later. false when there was none. */
bool openai_history_drop_images(OpenaiHistory *history);

/* Stops sending back what a server attached and now complains of. false when it names none. */
bool openai_history_drop_attached(OpenaiHistory *history, const char *complaint);

cJSON *openai_history_messages(const OpenaiHistory *history, const Model *model);
