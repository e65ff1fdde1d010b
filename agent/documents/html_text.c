#include "documents/html_text.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "net/url.h"

#include <libxml/HTMLparser.h>
#include <string.h>

#define PARSE_TIMEOUT_MS (5 * SECOND_MS)
#define MAX_LINKS 10000
#define MAX_DESCRIPTION_BYTES 500
#define MAX_DATA_BYTES 16000
#define MAX_SHELL_BYTES 100

typedef enum {
    INLINE,
    SKIPPED,
    LINE,
    PARAGRAPH,
    CELL,
    PREFORMATTED,
    ASIDE,
} Role;

typedef struct {
    const char *name;
    Role role;
    const char *marker;
} Element;

/* Sorted by name. */
static const Element elements[] = {
    {"article", PARAGRAPH},
    {"aside", ASIDE},
    {"blockquote", PARAGRAPH, "> "},
    {"br", LINE},
    {"caption", LINE},
    {"dd", LINE},
    {"details", LINE},
    {"div", LINE},
    {"dl", PARAGRAPH},
    {"dt", LINE},
    {"figcaption", LINE},
    {"figure", LINE},
    {"footer", ASIDE},
    {"form", LINE},
    {"h1", PARAGRAPH, "# "},
    {"h2", PARAGRAPH, "## "},
    {"h3", PARAGRAPH, "### "},
    {"h4", PARAGRAPH, "#### "},
    {"h5", PARAGRAPH, "##### "},
    {"h6", PARAGRAPH, "###### "},
    {"header", LINE},
    {"hr", PARAGRAPH},
    {"iframe", SKIPPED},
    {"li", LINE, "- "},
    {"main", PARAGRAPH},
    {"nav", ASIDE},
    {"noscript", LINE},
    {"ol", LINE},
    {"p", PARAGRAPH},
    {"pre", PREFORMATTED},
    {"script", SKIPPED},
    {"section", PARAGRAPH},
    {"select", SKIPPED},
    {"style", SKIPPED},
    {"summary", LINE},
    {"svg", SKIPPED},
    {"table", PARAGRAPH},
    {"td", CELL},
    {"template", SKIPPED},
    {"th", CELL},
    {"title", PARAGRAPH},
    {"tr", LINE},
    {"ul", LINE},
};

typedef struct {
    const Element *element;
    char *link;
    size_t words_before;
} OpenElement;

/* Spacing is pending until the next text comes, so empty elements leave no trace. */
typedef struct {
    GString *body, *asides;
    GPtrArray *links;
    char *base;
    int aside_depth, preformatted_depth;
    int pending_breaks, pending_empty_cells;
    const char *pending_gap, *pending_marker;
    size_t words;
    GString *data, *script; /* All JSON-LD so far, and the block that is being read. */
    bool has_description, has_scripts;
    int label_depth;      /* Within <title> or <noscript>, which a shell has too. */
    size_t content_bytes; /* Outside those, menus and footers. */
    GArray *open;         /* Of OpenElement, outermost first. */
} Writer;

static int compare_elements(const void *name, const void *element)
{
    return strcmp(name, ((const Element *)element)->name);
}

/* Borrowed; NULL when it is missing. */
static const char *attribute(const xmlChar **attributes, const char *name)
{
    for (; attributes && *attributes; attributes += 2)
        if (text_is((const char *)attributes[0], name))
            return attributes[1] ? (const char *)attributes[1] : "";
    return NULL;
}

static bool is_skipping(const Writer *writer)
{
    const GArray *open = writer->open;
    return open->len > 0 &&
           g_array_index(open, OpenElement, open->len - 1).element->role == SKIPPED;
}

static const Element *element_of(const Writer *writer, const char *name, const xmlChar **attributes)
{
    static const Element plain = {"", INLINE}, hidden = {"", SKIPPED};
    if (is_skipping(writer) || attribute(attributes, "hidden"))
        return &hidden;
    const Element *known =
        bsearch(name, elements, G_N_ELEMENTS(elements), sizeof *elements, compare_elements);
    return known ? known : &plain;
}

static void write_word(Writer *writer, const char *word, size_t length)
{
    GString *text = writer->aside_depth ? writer->asides : writer->body;
    if (text->len > 0 && writer->pending_breaks)
        g_string_append_len(text, "\n\n", writer->pending_breaks);
    else if (text->len > 0 && writer->pending_gap)
        g_string_append(text, writer->pending_gap);
    for (; writer->pending_empty_cells > 0; writer->pending_empty_cells--)
        g_string_append(text, "| ");
    if (writer->pending_marker)
        g_string_append(text, writer->pending_marker);
    g_string_append_len(text, word, (gssize)length);
    writer->pending_breaks = 0;
    writer->pending_gap = writer->pending_marker = NULL;
    writer->words++;
    writer->content_bytes += writer->aside_depth || writer->label_depth ? 0 : length;
}

static void want_space(Writer *writer)
{
    if (!writer->pending_gap)
        writer->pending_gap = " ";
}

static void write_text(Writer *writer, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, writer->preformatted_depth ? "" : " \t\n\r\f");
        if (length > 0)
            write_word(writer, text, length);
        else
            want_space(writer);
        text += MAX(length, 1);
    }
}

static char *resolve(const char *base, const char *reference)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(reference ? reference : ""));
    if (!*trimmed || *trimmed == '#')
        return NULL;
    return url_resolve(base, trimmed);
}

static void write_link(Writer *writer, const OpenElement *anchor)
{
    if (writer->words == anchor->words_before || !writer->links || writer->links->len >= MAX_LINKS)
        return;
    char *url = resolve(writer->base, anchor->link);
    if (!url)
        return;
    g_string_append_printf(writer->aside_depth ? writer->asides : writer->body, " <%s>", url);
    g_ptr_array_add(writer->links, url);
}

/* step is 1 on the way in and -1 on the way out. */
static void cross(Writer *writer, const Element *element, int step)
{
    if (element->role == CELL)
        writer->pending_gap = " | ";
    else if (element->role != INLINE && !writer->pending_marker)
        writer->pending_breaks = MAX(writer->pending_breaks, element->role == LINE ? 1 : 2);
    if (element->marker)
        writer->pending_marker = step > 0 ? element->marker : NULL;
    if (text_is(element->name, "title") || text_is(element->name, "noscript"))
        writer->label_depth += step;
    writer->aside_depth += element->role == ASIDE ? step : 0;
    writer->preformatted_depth += element->role == PREFORMATTED ? step : 0;
}

static Writer *writer_of(void *parser)
{
    return ((htmlParserCtxt *)parser)->_private;
}

static bool is_word(const char *value, const char *word)
{
    return value && g_ascii_strcasecmp(value, word) == 0;
}

static void write_description(Writer *writer, const xmlChar **attributes)
{
    static const Element label = {"title", PARAGRAPH, "Description: "};
    const char *content = attribute(attributes, "content");
    if (writer->has_description || !text_is_set(content) ||
        !(is_word(attribute(attributes, "name"), "description") ||
          is_word(attribute(attributes, "property"), "og:description")))
        return;
    writer->has_description = true;
    g_autofree char *line = text_one_line(content, MAX_DESCRIPTION_BYTES);
    cross(writer, &label, 1);
    write_text(writer, line);
    cross(writer, &label, -1);
}

static void start_script(Writer *writer, const xmlChar **attributes)
{
    if (!is_word(attribute(attributes, "type"), "application/ld+json"))
        writer->has_scripts = true;
    else if (!writer->script)
        writer->script = g_string_new(NULL);
}

/* Shops, recipes and events state their facts so for search engines. */
static void end_script(Writer *writer)
{
    g_autoptr(GString) script = g_steal_pointer(&writer->script);
    if (!script || writer->data->len >= MAX_DATA_BYTES)
        return;
    g_autoptr(cJSON) parsed = json_parse(script->str, -1, NULL);
    g_autofree char *compact = parsed ? json_print(parsed) : NULL;
    g_autofree char *line = text_one_line(compact ? compact : script->str, MAX_DATA_BYTES);
    if (*line)
        g_string_append_printf(writer->data, "%sJSON-LD: %s", writer->data->len ? "\n" : "", line);
}

static void on_start(void *parser, const xmlChar *tag, const xmlChar **attributes)
{
    Writer *writer = writer_of(parser);
    const char *name = (const char *)tag, *href = attribute(attributes, "href");
    OpenElement entered = {element_of(writer, name, attributes),
                           text_is(name, "a") ? g_strdup(href) : NULL, writer->words};
    g_array_append_val(writer->open, entered);
    if (text_is(name, "script"))
        start_script(writer, attributes);
    if (is_skipping(writer))
        return;
    cross(writer, entered.element, 1);
    if (text_is(name, "img") && text_is_set(attribute(attributes, "alt"))) {
        g_autofree char *label = g_strdup_printf("[%s]", attribute(attributes, "alt"));
        write_text(writer, label);
    } else if (text_is(name, "meta")) {
        write_description(writer, attributes);
    } else if (text_is(name, "base")) {
        g_autofree char *base = resolve(writer->base, href);
        if (base)
            text_replace(&writer->base, base);
    }
}

static void leave(Writer *writer)
{
    OpenElement *left = &g_array_index(writer->open, OpenElement, writer->open->len - 1);
    if (!is_skipping(writer)) {
        write_link(writer, left);
        cross(writer, left->element, -1);
        /* Left out, an empty cell would move the rest of its row under the wrong headings. */
        if (left->element->role == CELL && writer->words == left->words_before)
            writer->pending_empty_cells++;
        else if (text_is(left->element->name, "tr") || text_is(left->element->name, "table"))
            writer->pending_empty_cells = 0;
    }
    end_script(writer);
    g_free(left->link);
    g_array_set_size(writer->open, writer->open->len - 1);
}

static void on_end(void *parser, G_GNUC_UNUSED const xmlChar *tag)
{
    if (writer_of(parser)->open->len > 0)
        leave(writer_of(parser));
}

static void on_text(void *parser, const xmlChar *bytes, int length)
{
    if (writer_of(parser)->script)
        g_string_append_len(writer_of(parser)->script, (const char *)bytes, length);
    if (is_skipping(writer_of(parser)))
        return;
    g_autofree char *text = g_strndup((const char *)bytes, (size_t)length);
    write_text(writer_of(parser), text);
}

typedef struct {
    const char *rest;
    int64_t deadline;
} Source;

/* Some malformed pages cost libxml2 quadratic time, and running out of input is what stops it. */
static int feed(void *data, char *buffer, int size)
{
    Source *source = data;
    size_t length = clock_left_ms(source->deadline) ? strnlen(source->rest, (size_t)size) : 0;
    memcpy(buffer, source->rest, length);
    source->rest += length;
    return (int)length;
}

/* Builds no tree, so the deadline covers all of the work. */
static bool parse(const char *html, Writer *writer, GError **error)
{
    htmlParserCtxt *parser = htmlNewParserCtxt();
    *parser->sax = (htmlSAXHandler){.startElement = on_start,
                                    .endElement = on_end,
                                    .characters = on_text,
                                    .ignorableWhitespace = on_text};
    parser->_private = writer;
    Source source = {html, clock_deadline(PARSE_TIMEOUT_MS)};
    htmlCtxtReadIO(parser, feed, NULL, &source, NULL, "UTF-8",
                   HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                       HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
    htmlFreeParserCtxt(parser);
    while (writer->open->len > 0)
        leave(writer);
    return !*source.rest || clock_left_ms(source.deadline) > 0 ||
           fail_as(error, ERROR_TIMEOUT, "the page is too tangled to read in %d s",
                   (int)(PARSE_TIMEOUT_MS / SECOND_MS));
}

char *html_text(const char *html, const char *page_url, GPtrArray *links, bool *is_shell,
                GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) asides = g_string_new(NULL);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(OpenElement));
    g_autoptr(GString) data = g_string_new(NULL);
    Writer writer = {body, asides, links, g_strdup(page_url), .data = data, .open = open};
    bool is_whole = parse(html, &writer, error);
    g_free(writer.base);
    if (!is_whole)
        return NULL;
    if (is_shell)
        *is_shell = writer.has_scripts && writer.content_bytes <= MAX_SHELL_BYTES;
    if (data->len > 0)
        text_append_item(body, "\n\n", data->str);
    if (asides->len > 0)
        text_append_item(body, "\n\n", asides->str);
    return g_utf8_make_valid(body->str, (gssize)body->len);
}

char *html_one_line(const char *html, size_t max_bytes)
{
    g_autofree char *text = strpbrk(html, "<&") ? html_text(html, NULL, NULL, NULL, NULL) : NULL;
    return text_one_line(text ? text : html, max_bytes);
}
