/* From the model's Markdown to a chat's own markup, in parts that fit a message. */
#pragma once

#include <glib.h>

typedef enum {
    MARKUP_WHATSAPP,
    MARKUP_TELEGRAM_HTML,
    MARKUP_PLAIN,
} Markup;

/* Each part is well-formed on its own and shows at most max_units UTF-16 units. Splits fall
 * between paragraphs where they can, then lines, sentences and words. No parts for empty text. */
GStrv markup_render(const char *markdown, Markup markup, size_t max_units);
