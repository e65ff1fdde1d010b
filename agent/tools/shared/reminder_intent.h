/* What setting and changing a reminder have in common. */
#pragma once

#include "tools/tool.h"

/* Adds the preview. A recipient, which is NULL for the speaker, makes the call a send. */
void reminder_intent_describe(Intent *intent, const Chat *recipient, const char *text);
/* The outcome, with what the reminder says and, unless NULL, whom it is for. */
char *reminder_receipt(const char *outcome, const char *text, const char *recipient);
