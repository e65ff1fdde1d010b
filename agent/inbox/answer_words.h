/* Reads an answer to a question, in the languages of WhatsApp's largest markets. */
#pragma once

#include <stdbool.h>

/* The choice that a text stands for ("yes", "no", "always" or "later"), or NULL when it is none.
 * choices is as in Question; a number picks one by position. */
const char *answer_choice(const char *text, const char *choices);
/* The digits of "confirm 4821", or of four digits alone; NULL for any other text. */
char *answer_code(const char *text);
/* "/undo" or "/stop" for a text that says only that, such as "oh no, undo that"; else NULL. */
const char *answer_command(const char *text);
/* Whether it is too short to be a request of its own. */
bool answer_is_short(const char *text);
