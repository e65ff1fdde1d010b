#include "markup/markup.h"

#include "markup/parse.h"
#include "markup/split.h"

#include <stdbool.h>
#include <string.h>

#define TELEGRAM_MAX_BYTES 32768 /* With the tags. */
#define ZERO_WIDTH_SPACE "\u200B"

/* What opens and closes each Style. */
static const char *const marks[][STYLE_COUNT][2] = {
    [MARKUP_WHATSAPP] = {{"*", "*"}, {"_", "_"}, {"~", "~"}, {"`", "`"}, {"```\n", "\n```"}},
    [MARKUP_TELEGRAM_HTML] = {{"<b>", "</b>"},
                              {"<i>", "</i>"},
                              {"<s>", "</s>"},
                              {"<code>", "</code>"},
                              {"<pre>", "</pre>"}},
};

typedef struct {
    Markup markup;
    GString *out;
    Style open[STYLE_COUNT]; /* Outermost first. */
    size_t depth;
    unsigned style;
} Writer;

static void set_style(Writer *writer, unsigned wanted)
{
    if (writer->markup == MARKUP_PLAIN || writer->style == wanted)
        return;
    /* Nothing opens inside code. */
    bool is_in_code = writer->style >> STYLE_CODE;
    while (writer->style & ~wanted || (is_in_code && writer->style >> STYLE_CODE)) {
        Style style = writer->open[--writer->depth];
        writer->style &= ~(1u << style);
        g_string_append(writer->out, marks[writer->markup][style][1]);
    }
    for (Style style = 0; style < STYLE_COUNT; style++) {
        if (wanted & ~writer->style & (1u << style)) {
            writer->open[writer->depth++] = style;
            g_string_append(writer->out, marks[writer->markup][style][0]);
        }
    }
    writer->style = wanted;
}

static void write_character(Writer *writer, const char *at)
{
    gunichar character = g_utf8_get_char(at);
    bool is_html = writer->markup == MARKUP_TELEGRAM_HTML;
    if (character == 0x202D || character == 0x202E) /* These show what follows in another order. */
        g_string_append(writer->out, "\uFFFD");
    else if (is_html && strchr("&<>", *at))
        g_string_append(writer->out, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;");
    else if (writer->markup != MARKUP_PLAIN || !g_unichar_iscntrl(character) || strchr("\n\t", *at))
        g_string_append_unichar(writer->out, character);
    /* WhatsApp has no escapes, and three backticks would end the block. */
    if (writer->markup == MARKUP_WHATSAPP && writer->style >> STYLE_BLOCK && !strncmp(at, "```", 3))
        g_string_append(writer->out, ZERO_WIDTH_SPACE);
}

static char *write_part(const StyledText *styled, size_t start, size_t length, Markup markup)
{
    Writer writer = {markup, g_string_new(NULL)};
    const char *text = styled->text->str;
    for (const char *at = text + start; at < text + start + length; at = g_utf8_next_char(at)) {
        set_style(&writer, styled->styles->data[at - text]);
        write_character(&writer, at);
    }
    set_style(&writer, 0);
    return g_string_free(writer.out, false);
}

/* WhatsApp's marks count towards a message's length; Telegram's tags have a limit of their own. */
static bool fits(const char *part, Markup markup, size_t max_units)
{
    return markup == MARKUP_TELEGRAM_HTML ? strlen(part) <= TELEGRAM_MAX_BYTES
                                          : split_units(part) <= max_units;
}

/* The space or line end that a cut fell on. Indentation stays. */
static size_t gap_at(const char *text)
{
    return *text == ' ' ? 1 : strspn(text, "\n");
}

GStrv markup_render(const char *markdown, Markup markup, size_t max_units)
{
    g_auto(StyledText) styled = markup_parse(markdown);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *text = styled.text->str;
    for (size_t start = 0, length = 0; text[start];
         start += length + gap_at(text + start + length)) {
        g_autofree char *part = NULL;
        size_t budget = max_units;
        do {
            g_free(part);
            length = split_next(text + start, budget);
            part = write_part(&styled, start, length, markup);
            budget -= (budget + 15) / 16;
        } while (budget && !fits(part, markup, max_units));
        g_autofree char *shown = write_part(&styled, start, length, MARKUP_PLAIN);
        if (*g_strstrip(shown)) /* Services refuse a blank message. */
            g_strv_builder_add(parts, part);
    }
    return g_strv_builder_end(parts);
}
