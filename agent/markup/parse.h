/* Markdown as the text that a reader sees, with a style for each byte. */
#pragma once

#include <glib.h>

typedef enum {
    STYLE_BOLD,
    STYLE_ITALIC,
    STYLE_STRIKE,
    STYLE_CODE,
    STYLE_BLOCK,
    STYLE_COUNT
} Style;

typedef struct {
    GString *text;      /* Valid UTF-8. */
    GByteArray *styles; /* For each byte of text, a bit per Style. */
} StyledText;

void styled_text_clear(StyledText *styled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StyledText, styled_text_clear)

/* Lists, quotes, tables and links are spelled out in the text. */
StyledText markup_parse(const char *markdown);
