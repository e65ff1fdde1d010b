/* Contacts (vCard) and events (.ics) as plain lines, without photos and bookkeeping. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool cards_are(const char *text);
/* text is the bytes as decoded. Both are needed, since a line may be folded inside a character. */
char *cards_text(GBytes *bytes, const char *text, const char *charset);
