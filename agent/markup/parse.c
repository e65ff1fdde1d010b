#include "markup/parse.h"

#include "base/text.h"
#include "markup/mask.h"

#include <libxml/HTMLparser.h>
#include <md4c.h>
#include <string.h>

#define MAX_NESTING 8 /* Deeper lists and quotes are indented no further. */
#define REPLACEMENT_CHARACTER 0xFFFD

typedef struct {
    bool is_quote;
    char delimiter; /* After the number, in a numbered list. */
    unsigned next_number;
    bool is_tight;
    bool has_items;
} Container;

typedef struct {
    StyledText out;
    unsigned open[STYLE_COUNT];
    GArray *containers;
    GArray *label_starts;
    unsigned breaks_owed; /* Line ends that are written once more text follows. */
    bool is_after_bullet;
    bool is_first_cell;
} Parser;

void styled_text_clear(StyledText *styled)
{
    g_string_free(styled->text, true);
    g_byte_array_unref(styled->styles);
}

static void put_styled(Parser *parser, const char *text, size_t length, guint8 style)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] && !markup_unmask(text[i]))
            continue;
        g_string_append_c(parser->out.text, markup_unmask(text[i]));
        g_byte_array_append(parser->out.styles, &style, 1);
    }
}

static void put_plain(Parser *parser, const char *text)
{
    put_styled(parser, text, strlen(text), 0);
}

static Container *container_at(Parser *parser, guint depth)
{
    return &g_array_index(parser->containers, Container, depth);
}

/* Ends the line if that is owed, and indents the next for the outermost `depth` containers. */
static void start_line(Parser *parser, guint depth)
{
    if (parser->out.text->len)
        put_styled(parser, "\n\n", parser->breaks_owed, 0);
    for (guint i = 0; parser->breaks_owed && i < MIN(depth, MAX_NESTING); i++)
        put_plain(parser, container_at(parser, i)->is_quote ? "> " : "  ");
    parser->breaks_owed = 0;
    parser->is_after_bullet = false;
}

static void owe_breaks(Parser *parser, unsigned count)
{
    if (!parser->is_after_bullet)
        parser->breaks_owed = MAX(parser->breaks_owed, count);
}

static void put(Parser *parser, const char *text, size_t length)
{
    guint8 style = 0;
    for (int i = 0; i < STYLE_COUNT; i++)
        style |= (guint8)(parser->open[i] ? 1 << i : 0);
    start_line(parser, parser->open[STYLE_BLOCK] ? 0 : parser->containers->len);
    put_styled(parser, text, length, style);
}

static void put_bullet(Parser *parser)
{
    Container *list = container_at(parser, parser->containers->len - 1);
    parser->is_after_bullet = false;
    owe_breaks(parser, list->is_tight || !list->has_items ? 1 : 2);
    list->has_items = true;
    start_line(parser, parser->containers->len - 1);
    g_autofree char *number = g_strdup_printf("%u%c ", list->next_number++, list->delimiter);
    put_plain(parser, list->delimiter ? number : "- ");
    parser->is_after_bullet = true;
}

static void enter_container(Parser *parser, Container container)
{
    owe_breaks(parser, parser->containers->len ? 1 : 2);
    g_array_append_val(parser->containers, container);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    Parser *parser = data;
    const MD_BLOCK_OL_DETAIL *numbered = detail;
    const MD_BLOCK_UL_DETAIL *bulleted = detail;
    switch (type) {
    case MD_BLOCK_QUOTE:
        enter_container(parser, (Container){.is_quote = true});
        break;
    case MD_BLOCK_UL:
        enter_container(parser, (Container){.is_tight = bulleted->is_tight});
        break;
    case MD_BLOCK_OL:
        enter_container(parser, (Container){false, numbered->mark_delimiter, numbered->start,
                                            numbered->is_tight});
        break;
    case MD_BLOCK_LI:
        put_bullet(parser);
        break;
    case MD_BLOCK_TR:
        owe_breaks(parser, 1);
        parser->is_first_cell = true;
        break;
    case MD_BLOCK_TH:
    case MD_BLOCK_TD:
        if (!parser->is_first_cell)
            put(parser, " · ", strlen(" · "));
        parser->is_first_cell = false;
        break;
    case MD_BLOCK_TBODY:
        break;
    default:
        owe_breaks(parser, 2);
    }
    parser->open[STYLE_BOLD] += type == MD_BLOCK_H || type == MD_BLOCK_THEAD;
    parser->open[STYLE_BLOCK] += type == MD_BLOCK_CODE;
    if (type == MD_BLOCK_HR)
        put(parser, "———", strlen("———"));
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, G_GNUC_UNUSED void *detail, void *data)
{
    Parser *parser = data;
    GString *text = parser->out.text;
    parser->open[STYLE_BOLD] -= type == MD_BLOCK_H || type == MD_BLOCK_THEAD;
    parser->open[STYLE_BLOCK] -= type == MD_BLOCK_CODE;
    if (type == MD_BLOCK_QUOTE || type == MD_BLOCK_UL || type == MD_BLOCK_OL)
        g_array_set_size(parser->containers, parser->containers->len - 1);
    if (type == MD_BLOCK_LI)
        parser->is_after_bullet = false;
    if (type == MD_BLOCK_CODE && text->len && text->str[text->len - 1] == '\n') {
        g_string_truncate(text, text->len - 1);
        g_byte_array_set_size(parser->out.styles, (guint)text->len);
    }
    if (type == MD_BLOCK_CODE || type == MD_BLOCK_H || type == MD_BLOCK_HR)
        owe_breaks(parser, 2);
    return 0;
}

static unsigned *style_of_span(Parser *parser, MD_SPANTYPE type)
{
    return &parser->open[type == MD_SPAN_STRONG ? STYLE_BOLD
                         : type == MD_SPAN_EM   ? STYLE_ITALIC
                         : type == MD_SPAN_DEL  ? STYLE_STRIKE
                                                : STYLE_CODE];
}

static int enter_span(MD_SPANTYPE type, G_GNUC_UNUSED void *detail, void *data)
{
    Parser *parser = data;
    if (type == MD_SPAN_A || type == MD_SPAN_IMG) {
        put(parser, "", 0);
        g_array_append_val(parser->label_starts, parser->out.text->len);
    } else {
        ++*style_of_span(parser, type);
    }
    return 0;
}

/* The address always shows, so that a label cannot pass one site off as another. */
static void put_address(Parser *parser, const MD_ATTRIBUTE *address)
{
    GArray *starts = parser->label_starts;
    gsize start = starts->len ? g_array_index(starts, gsize, starts->len - 1) : 0;
    g_array_set_size(starts, starts->len ? starts->len - 1 : 0);
    const char *label = parser->out.text->str + MIN(start, parser->out.text->len);
    g_autofree char *url = g_malloc0(address->size + 1);
    for (size_t i = 0, length = 0; i < address->size; i++)
        length += (url[length] = markup_unmask(address->text[i])) != '\0';
    if (text_is(label, url + (g_str_has_prefix(url, "mailto:") ? strlen("mailto:") : 0)))
        return;
    g_autofree char *shown = *label ? g_strdup_printf(" (%s)", url) : g_strdup(url);
    put(parser, shown, strlen(shown));
}

static int leave_span(MD_SPANTYPE type, void *detail, void *data)
{
    unsigned *open = style_of_span(data, type);
    if (type == MD_SPAN_A)
        put_address(data, &((MD_SPAN_A_DETAIL *)detail)->href);
    else if (type == MD_SPAN_IMG)
        put_address(data, &((MD_SPAN_IMG_DETAIL *)detail)->src);
    else if (*open)
        --*open;
    return 0;
}

/* 0 for an unknown entity, which then stays as typed. */
static gunichar decode_entity(const char *entity, size_t length)
{
    g_autofree char *name = g_strndup(entity + 1, length - 2);
    if (name[0] != '#') {
        const htmlEntityDesc *known = htmlEntityLookup((const xmlChar *)name);
        return known ? known->value : 0;
    }
    bool is_hex = g_ascii_tolower(name[1]) == 'x';
    gunichar character = (gunichar)g_ascii_strtoull(name + 1 + is_hex, NULL, is_hex ? 16 : 10);
    return g_unichar_validate(character) ? character : REPLACEMENT_CHARACTER;
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE length, void *data)
{
    gunichar decoded = type == MD_TEXT_ENTITY ? decode_entity(text, length) : 0;
    char utf8[6];
    if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR)
        owe_breaks(data, 1);
    else if (decoded)
        put(data, utf8, (size_t)g_unichar_to_utf8(decoded, utf8));
    else
        put(data, text, length);
    return 0;
}

StyledText markup_parse(const char *markdown)
{
    static const MD_PARSER callbacks = {
        .flags =
            MD_FLAG_NOHTML | MD_FLAG_NOINDENTEDCODEBLOCKS | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = add_text,
    };
    g_autofree char *valid = g_utf8_make_valid(markdown, -1);
    g_autofree char *masked = markup_mask(valid);
    g_autoptr(GArray) containers = g_array_new(false, false, sizeof(Container));
    g_autoptr(GArray) label_starts = g_array_new(false, false, sizeof(gsize));
    Parser parser = {.out = {g_string_new(NULL), g_byte_array_new()},
                     .containers = containers,
                     .label_starts = label_starts};
    md_parse(masked, (MD_SIZE)strlen(masked), &callbacks, &parser);
    return parser.out;
}
