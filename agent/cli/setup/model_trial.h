/* Spends one small turn with a tool call, to find a model that cannot work before a chat does. */
#pragma once

#include "engines/engine.h"

/* Returns a line that says how it went; the error says what to change. */
char *model_trial(Model model, GError **error);
