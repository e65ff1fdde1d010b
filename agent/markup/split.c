#include "markup/split.h"

#include <glib.h>
#include <stdbool.h>

#define ZERO_WIDTH_JOINER 0x200D

typedef enum {
    CUT_ANYWHERE,
    CUT_CHARACTER,
    CUT_WORD,
    CUT_SENTENCE,
    CUT_LINE,
    CUT_PARAGRAPH
} Cut;

static size_t units_at(const char *at)
{
    return (guchar)*at >= 0xF0 ? 2 : 1;
}

size_t split_units(const char *text)
{
    size_t units = 0;
    for (; *text; text = g_utf8_next_char(text))
        units += units_at(text);
    return units;
}

/* Accents, skin tones, joined emoji and the two halves of a flag belong with their neighbour. */
static bool belong_together(gunichar before, gunichar after)
{
    GUnicodeBreakType kind = g_unichar_break_type(after);
    return before == ZERO_WIDTH_JOINER || after == ZERO_WIDTH_JOINER || g_unichar_ismark(after) ||
           kind == G_UNICODE_BREAK_EMOJI_MODIFIER || kind == G_UNICODE_BREAK_REGIONAL_INDICATOR;
}

static Cut cut_between(gunichar before, const char *at)
{
    if (*at == '\n')
        return before == '\n' ? CUT_ANYWHERE : at[1] == '\n' ? CUT_PARAGRAPH : CUT_LINE;
    if (*at == ' ')
        return before == '.' || before == '!' || before == '?' ? CUT_SENTENCE : CUT_WORD;
    if (before == 0x3002) /* The full stop of Chinese and Japanese, which no space follows. */
        return CUT_SENTENCE;
    return belong_together(before, g_utf8_get_char(at)) ? CUT_ANYWHERE : CUT_CHARACTER;
}

size_t split_next(const char *text, size_t max_units)
{
    size_t units = 0, length = 0;
    Cut best = CUT_ANYWHERE;
    const char *at = text;
    while (*at) {
        units += units_at(at);
        if (units > max_units && length)
            return length;
        gunichar before = g_utf8_get_char(at);
        at = g_utf8_next_char(at);
        /* An early cut would leave a scrap of a message, however natural the place. */
        Cut cut = MIN(cut_between(before, at), units < max_units / 3 ? CUT_WORD : CUT_PARAGRAPH);
        if (cut >= best || (best == CUT_WORD && length < max_units / 16)) {
            best = cut;
            length = (size_t)(at - text);
        }
    }
    return (size_t)(at - text);
}
