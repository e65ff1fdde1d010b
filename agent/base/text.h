/* Small operations on UTF-8 text. Each returns a new string unless it says otherwise. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Neither NULL nor empty. Inline, so that static analysis sees the NULL check. */
static inline bool text_is_set(const char *text)
{
    return text && *text;
}

/* In a function like printf(): the new string that its format and arguments make. */
#define TEXT_FORMATTED(format)                                                                     \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

/* Equality that accepts NULL. */
bool text_is(const char *text, const char *other);
/* Whether a switch is on: 1, true, yes or on, in any case. Accepts NULL. */
bool text_is_yes(const char *text);
/* Frees *slot and stores a copy of text, which may be NULL. */
void text_replace(char **slot, const char *text);
/* Takes the characters out of a g_autoptr(GString). */
char *text_take(GString **string);
/* Puts the separator before each item but the first. */
void text_append_item(GString *list, const char *separator, const char *item);

/* Valid UTF-8 with no byte order mark, and lines ending in LF. */
char *text_from_bytes(const char *bytes, size_t length);
char *text_from_utf8(const char *valid); /* The same, without checking again. */

/* At most max_bytes, cut between characters and ending in an ellipsis when cut. */
char *text_clip(const char *text, size_t max_bytes);
/* Clipped, with each run of spaces and control characters as one space: for logs and lists. */
char *text_one_line(const char *text, size_t max_bytes);
/* Without case or accents, for comparing words as people type them. */
char *text_fold(const char *text);
/* The candidate within a typing slip of word (borrowed from the list), or NULL. */
const char *text_nearest(const char *word, const char *const *candidates);

/* A cautious estimate that needs no tokenizer. */
size_t text_tokens(const char *text);
/* Like text_clip(), by that estimate. */
char *text_clip_tokens(const char *text, size_t max_tokens);

/* Markdown that shows the text as it is: within a line, and as a fenced block. */
char *text_as_markdown(const char *text);
char *text_as_code_block(const char *text, const char *language);
/* The format is Markdown. It takes only %s, and each of those texts is shown as it is. */
void text_append_escaped(GString *markdown, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An item of a Markdown list that shows the whole as it is, on one line. */
void text_append_bullet(GString *markdown, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* With control and invisible characters spelled out, so that the owner sees all that they allow. */
char *text_reveal(const char *text);

/* Lower-case hex of a 256-bit BLAKE2b hash. */
char *text_hash(const void *bytes, size_t length);
char *text_random_hex(size_t byte_count);
