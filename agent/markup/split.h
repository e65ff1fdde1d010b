/* Where to cut a text that is too long for one message. */
#pragma once

#include <stddef.h>

/* The length in UTF-16 units, which is how chat services count. */
size_t split_units(const char *text);
/* How many bytes of text make the next part: at least one character, and otherwise at most
 * max_units. Prefers the end of a paragraph, then of a line, a sentence and a word. */
size_t split_next(const char *text, size_t max_units);
