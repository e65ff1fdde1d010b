/* What setting and changing a reminder have in common. */
#pragma once

#include "tools/tool.h"

/* Adds the preview. A recipient, which is NULL for the speaker, makes the call a send. */
void reminder_intent_describe(Intent *intent, const Chat *recipient, const char *text);
