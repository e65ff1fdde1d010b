/* The format of MEMORY.md: `- text <!-- added:YYYY-MM-DD expires:YYYY-MM-DD -->`, among whatever
 * else the owner writes there. A list item or a line of prose is a fact; headings and comments are
 * not. Edits add and remove whole lines, so that all others stay exactly as they were. */
#pragma once

#include "base/error.h"

#define FACT_MAX_BYTES 500
#define FACT_PATH_SEPARATOR " / "

/* The same text in another place is another fact. A place is two paths, each NULL when empty. */
typedef struct {
    char *text;            /* One line, without its bullet or comments. */
    char *heading;         /* Those above it, less the title: "Ana / Health". */
    char *parents;         /* The items in which it is nested. */
    char *added, *expires; /* Days, or NULL. A fact still holds on the day that it expires. */
    bool is_tainted;       /* Its wording may come from untrusted text. */
    size_t depth;          /* How far its list item is indented. */
    size_t start, end;     /* Its own lines in the file. */
    size_t nested_end;     /* The end of the items that are nested in it, else of its own lines. */
} Fact;

/* An array of Fact, in the file's order. */
GPtrArray *fact_text_parse(const char *file);
/* The headings in the same form, each with its own words as `text` and its whole path as `heading`.
 */
GPtrArray *fact_text_headings(const char *file);

/* The line for text, added, expires and is_tainted. */
char *fact_text_line(const Fact *fact);
/* Puts lines at the end of the fact's place, which is made if it is missing. */
void fact_text_insert(GString *file, const Fact *place, const char *lines);

/* Proposed words as one line that can hold no comment. Fails when they are empty or too long. */
char *fact_clean(const char *proposed, GError **error);

/* "Ana / Health", or NULL. */
char *fact_place(const Fact *fact);
/* "Ana / Health: Is diabetic". */
char *fact_in_context(const Fact *fact);
bool fact_shares_place(const Fact *fact, const Fact *other);
bool fact_holds_on(const Fact *fact, const char *day);
