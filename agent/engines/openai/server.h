/* What an OpenAI-compatible server says of a model, and the sizes that follow from it. */
#pragma once

#include "engines/engine.h"

#define MIN_WINDOW 2048

/* Each is the owner's value, else the server's, else a default. */
int64_t openai_window(const Model *model);
int64_t openai_reply_tokens(const Model *model);

/* As Engine.probe and Engine.check. */
bool openai_probe(Model *model);
char *openai_check(const Model *model, GError **error);
