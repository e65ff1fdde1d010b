/* Readies the media of a turn's messages: downloads pictures and sound, and transcribes speech. */
#pragma once

#include "store/messages.h"
#include "tools/tool.h"

/* Stores the words of a voice note or an audio file as its text. False when none were heard. */
bool attachments_hear(Db *db, const Settings *settings, const Message *message);
/* What to say then. */
char *attachments_apology(const Settings *settings, bool is_guest);

/* Returns the honest reply when the turn holds nothing but speech that cannot be heard, else NULL.
 */
char *attachments_prepare(const ToolContext *context);
