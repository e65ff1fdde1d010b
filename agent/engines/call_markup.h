/* Spots a tool call that a model wrote as text, because its server did not parse it. */
#pragma once

#include "base/json.h"

/* Where the markup of a chat template begins, outside code; or NULL. */
const char *call_markup_find(const char *text);

/* Whether the text holds such markup, or a call to one of the tools as JSON or as Python. */
bool call_markup_is_in(const char *text, const cJSON *tools);
