/* Recognises the tool calls that a small model writes as text. */
#pragma once

#include "base/json.h"

/* Returns calls as in EngineStep, and sets the text before them; or NULL. A call counts when it is
 * JSON and the whole text, fenced or not, or stands in the markup of a chat template. Each must
 * name an offered tool, so that JSON which is an answer stays one. */
cJSON *openai_text_calls(const char *text, const cJSON *tools, char **narration);
