/* The format of MEMORY.md: `- text <!-- added:YYYY-MM-DD expires:YYYY-MM-DD -->`, among whatever
 * else the owner writes there. A list item or a line of prose is a fact; headings and comments are
 * not. Edits work on the file's own bytes, so that all other lines stay exactly as they were. */
#pragma once

#include "base/error.h"

#define FACT_MAX_BYTES 500

typedef struct {
    char *text;            /* One line, without its bullet or comments. */
    char *heading;         /* The one above it, or NULL. */
    char *added, *expires; /* Days, or NULL. A fact still holds on the day that it expires. */
    bool is_tainted;       /* It was proposed while untrusted text was in the prompt. */
    size_t depth;          /* How far its list item is indented. */
    size_t start, end;     /* Its lines in the file. */
} Fact;

/* An array of Fact, in the file's order. */
GPtrArray *fact_text_parse(const char *file);
/* Adds a line for text, added, expires and is_tainted, with the file's kind of line end. */
void fact_text_append(GString *file, const Fact *fact);
/* Remove several facts last first, as this moves the later ones. */
void fact_text_remove(GString *file, const Fact *fact);

/* Proposed words as one line that can hold no comment. Fails when they are empty or too long. */
char *fact_clean(const char *proposed, GError **error);
/* The text after its heading: "Ana: Is diabetic". */
char *fact_in_context(const Fact *fact);
bool fact_holds_on(const Fact *fact, const char *day);
