/* What doctor asks of an OpenAI-compatible server. */
#pragma once

#include "engines/engine.h"

/* As Engine.check. */
char *openai_check(const Model *model, GError **error);
