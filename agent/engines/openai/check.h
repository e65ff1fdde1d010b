/* What doctor asks of an OpenAI-compatible server. */
#pragma once

#include "base/settings.h"

/* As Engine.check. */
char *openai_check(const Settings *settings, GError **error);
