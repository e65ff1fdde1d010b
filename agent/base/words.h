/* Finding text by its words, whatever its case, accents or script. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The words of a text, each with a space on both sides: " cafe 42 ". Case, accents and English
 * endings are gone. In a script written without spaces, each character counts as a word. */
char *words_of(const char *text);

/* What to look for in words_of(): each word of the query once, with its spaces, and each pair of
 * neighbouring characters of a script without spaces. */
GStrv words_terms(const char *query, guint max_terms);
/* The same without words such as "the", "what" and "thanks". */
GStrv words_keywords(const char *query, guint max_terms);

/* How many of the terms the text has. */
guint words_count(const char *text, GStrv terms);
bool words_match_all(const char *text, GStrv terms);
