#include "documents/office_xml.h"

#include "base/text.h"
#include "documents/converter.h"

#include <string.h>

#define MAX_COLUMNS 16384
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

const OfficeFormat office_formats[] = {
    {"   word/document",
     PATTERNS("word/document*", "word/head*", "word/*notes*", "word/footer*", "word/comments.xml",
              "word/_rels/*"),
     PATTERNS("word/header*.xml", "word/document*.xml", "word/*notes.xml", "word/comments.xml",
              "word/footer*.xml")},
    {"   ppt/presentation.xml\n", PATTERNS("ppt/slides/*.xml*", "ppt/notesSlides/notes*"),
     PATTERNS("ppt/slides/slide*.xml")},
    {"   META-INF/manifest.xml\n", PATTERNS("content.xml", "META-INF/manifest.xml"),
     PATTERNS("content.xml"), true},
    {0},
};

typedef enum {
    OTHER,
    SKIPPED,
    PARAGRAPH,
    RUN, /* The only element whose characters count in Microsoft's formats. */
    GAP,
    BREAK,
    HEADING,
    STYLE,
    ITEM,
    LINK,
    NOTE,
    ROW,
    CELL,
    SPAN,
    SHEETS,
    TABLE,
    SLIDE,
} Role;

typedef struct {
    const char *name;
    Role role;
} Element;

/* Without namespaces, and sorted by name. */
static const Element elements[] = {
    {"Fallback", SKIPPED}, /* A second copy, for older programs. */
    {"a", LINK},
    {"annotation", NOTE},
    {"br", BREAK},
    {"comment", NOTE},
    {"covered-table-cell", CELL},
    {"cr", BREAK},
    {"creator", SKIPPED},
    {"date", SKIPPED},
    {"del", SKIPPED},
    {"fld", SKIPPED}, /* A slide's number or date. */
    {"gridSpan", SPAN},
    {"h", HEADING},
    {"hyperlink", LINK},
    {"line-break", BREAK},
    {"list-item", ITEM},
    {"moveFrom", SKIPPED},
    {"noBreakHyphen", RUN},
    {"note-body", NOTE},
    {"note-citation", SKIPPED},
    {"numPr", ITEM},
    {"p", PARAGRAPH},
    {"pStyle", STYLE},
    {"page", SLIDE},
    {"s", GAP},
    {"sld", SLIDE},
    {"spreadsheet", SHEETS},
    {"t", RUN},
    {"tab", GAP},
    {"table", TABLE},
    {"table-cell", CELL},
    {"table-row", ROW},
    {"tabs", SKIPPED},
    {"tc", CELL},
    {"tr", ROW},
    {"tracked-changes", SKIPPED},
};

typedef struct {
    const OfficeFormat *format;
    xmlTextReader *reader;
    GHashTable *targets; /* Of the part's relationships, by id. */
    GString *text;
    char *link;
    const char *marker; /* Written before the next words, so that an empty item leaves no trace. */
    int gathering, rows, notes, slides;
    bool has_sheets;
    size_t row_start, cell_start, row_repeats, cell_repeats, columns, pending_bars;
    char *cell_value;
} Walk;

static int compare_elements(const void *name, const void *element)
{
    return strcmp(name, ((const Element *)element)->name);
}

static Role role_of(xmlTextReader *reader)
{
    const Element *known = bsearch(xmlTextReaderConstLocalName(reader), elements,
                                   G_N_ELEMENTS(elements), sizeof *elements, compare_elements);
    return known ? known->role : OTHER;
}

char *office_xml_attribute(xmlTextReader *reader, const char *name)
{
    for (const xmlAttr *at = xmlTextReaderCurrentNode(reader)->properties; at; at = at->next)
        if (text_is((const char *)at->name, name) && at->children)
            return g_strdup((const char *)at->children->content);
    return NULL;
}

static size_t count_in(xmlTextReader *reader, const char *name)
{
    g_autofree char *value = office_xml_attribute(reader, name);
    guint64 count = value ? g_ascii_strtoull(value, NULL, 10) : 1;
    return CLAMP(count, 1, G_MAXINT32);
}

static bool is_full(const Walk *walk)
{
    return walk->text->len > CONVERTER_MAX_TEXT_BYTES;
}

static void write_words(Walk *walk, const char *words)
{
    if (walk->marker && !walk->rows)
        g_string_append(walk->text, walk->marker);
    walk->marker = NULL;
    for (; *words; words++) {
        if (*words == '|' && walk->rows)
            g_string_append_c(walk->text, '\\');
        g_string_append_c(walk->text, *words);
    }
}

/* Within a table's row or a note, a space stands for the line break. */
static void end_line(Walk *walk)
{
    GString *text = walk->text;
    bool is_within = walk->rows || walk->notes;
    if (text->len > (walk->rows ? walk->cell_start : 0) &&
        !strchr(is_within ? " \n" : "\n", text->str[text->len - 1]))
        g_string_append_c(text, is_within ? ' ' : '\n');
    walk->marker = NULL;
}

/* A sheet's numbers and dates as they are stored, whatever the cell's format and language. */
static char *cell_value(xmlTextReader *reader)
{
    char *date = office_xml_attribute(reader, "date-value");
    if (date && g_str_has_suffix(date, "T00:00:00"))
        *strchr(date, 'T') = '\0';
    return date ? g_strdelimit(date, "T", ' ') : office_xml_attribute(reader, "value");
}

/* The bars before a cell are written only once it has words, as rows end in many empty ones. */
static void end_cell(Walk *walk)
{
    GString *text = walk->text;
    size_t start = MIN(walk->cell_start, text->len);
    g_autofree char *value = g_steal_pointer(&walk->cell_value);
    bool is_number = value && strpbrk(text->str + start, "0123456789"); /* Not so TRUE. */
    g_autofree char *words = g_strstrip(g_strdup(is_number ? value : text->str + start));
    g_string_truncate(text, start);
    size_t count = MIN(walk->cell_repeats, MAX_COLUMNS - walk->columns);
    walk->columns += count;
    for (size_t i = 0; *words && i < count && !is_full(walk); i++) {
        for (; walk->pending_bars > 0; walk->pending_bars--)
            g_string_append(text, " | ");
        g_string_append(text, words);
        walk->pending_bars = 1;
    }
    walk->pending_bars += *words ? 0 : count;
    walk->cell_start = text->len;
}

static void end_row(Walk *walk)
{
    g_autofree char *row = g_strdup(walk->text->str + MIN(walk->row_start, walk->text->len));
    for (size_t i = 1; *row && i < walk->row_repeats && !is_full(walk); i++)
        g_string_append_printf(walk->text, "\n%s", row);
    end_line(walk);
}

static void enter_table_part(Walk *walk, Role role)
{
    if (role == ROW && walk->rows == 0) {
        end_line(walk);
        walk->row_start = walk->cell_start = walk->text->len;
        walk->row_repeats = count_in(walk->reader, "number-rows-repeated");
        walk->columns = walk->pending_bars = 0;
    } else if (role == CELL && walk->rows == 1) {
        walk->cell_repeats = count_in(walk->reader, "number-columns-repeated");
        g_free(walk->cell_value);
        walk->cell_value = walk->has_sheets ? cell_value(walk->reader) : NULL;
    } else if (role == SPAN && walk->rows == 1) {
        walk->cell_repeats = count_in(walk->reader, "val");
    } else if (role == TABLE && walk->has_sheets) {
        g_autofree char *name = office_xml_attribute(walk->reader, "name");
        g_string_append_printf(walk->text, "# Sheet: %s\n", name ? name : "");
    }
    walk->rows += role == ROW;
}

static const char *heading_marker(size_t level)
{
    static const char marks[] = "###### ";
    return marks + strlen("######") - CLAMP(level, 1, strlen("######"));
}

static void enter(Walk *walk, Role role)
{
    xmlTextReader *reader = walk->reader;
    walk->gathering +=
        role == (walk->format->is_open_document ? PARAGRAPH : RUN) || role == HEADING;
    if (role == RUN &&
        text_is((const char *)xmlTextReaderConstLocalName(reader), "noBreakHyphen")) {
        write_words(walk, "-");
    } else if (role == GAP) {
        write_words(walk, " ");
    } else if (role == BREAK) {
        end_line(walk);
    } else if (role == HEADING) {
        walk->marker = heading_marker(count_in(reader, "outline-level"));
    } else if (role == STYLE) {
        g_autofree char *style = office_xml_attribute(reader, "val");
        if (style && g_str_has_prefix(style, "Heading"))
            walk->marker = heading_marker(g_ascii_strtoull(style + strlen("Heading"), NULL, 10));
    } else if (role == ITEM && !walk->marker) {
        walk->marker = "- ";
    } else if (role == LINK) {
        g_autofree char *id = office_xml_attribute(reader, "id");
        g_autofree char *address = office_xml_attribute(reader, "href");
        text_replace(&walk->link, id ? g_hash_table_lookup(walk->targets, id) : address);
    } else if (role == NOTE) {
        write_words(walk, " [Note: ");
        walk->notes++;
    } else if (role == SLIDE) {
        g_string_append_printf(walk->text, "# Slide %d\n", ++walk->slides);
    } else {
        walk->has_sheets |= role == SHEETS;
        enter_table_part(walk, role);
    }
}

static void leave(Walk *walk, Role role)
{
    walk->gathering -=
        role == (walk->format->is_open_document ? PARAGRAPH : RUN) || role == HEADING;
    if (role == PARAGRAPH || role == HEADING) {
        end_line(walk);
    } else if (role == LINK && walk->link && strchr(walk->link, ':')) {
        g_string_append_printf(walk->text, " <%s>", walk->link);
    } else if (role == NOTE) {
        write_words(walk, "] ");
        walk->notes--;
    } else if (role == CELL && walk->rows == 1) {
        end_cell(walk);
    } else if (role == ROW && --walk->rows == 0) {
        end_row(walk);
    }
}

xmlTextReader *office_xml_open(const char *xml)
{
    return xml && !strstr(xml, "<!ENTITY")
               ? xmlReaderForMemory(xml, (int)strlen(xml), NULL, "UTF-8",
                                    XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING)
               : NULL;
}

static bool walk_part(Walk *walk, const char *xml)
{
    g_autoptr(xmlTextReader) reader = walk->reader = office_xml_open(xml);
    int status = reader ? xmlTextReaderRead(reader) : -1;
    while (status == 1 && !is_full(walk)) {
        int type = xmlTextReaderNodeType(reader);
        Role role = type == XML_READER_TYPE_ELEMENT ? role_of(reader) : OTHER;
        if (type == XML_READER_TYPE_ELEMENT && role != SKIPPED) {
            enter(walk, role);
            if (xmlTextReaderIsEmptyElement(reader))
                leave(walk, role);
        } else if (type == XML_READER_TYPE_END_ELEMENT) {
            leave(walk, role_of(reader));
        } else if (walk->gathering > 0 && type != XML_READER_TYPE_COMMENT &&
                   xmlTextReaderHasValue(reader)) {
            write_words(walk, (const char *)xmlTextReaderConstValue(reader));
        }
        status = role == SKIPPED ? xmlTextReaderNext(reader) : xmlTextReaderRead(reader);
    }
    end_line(walk);
    return status == 0;
}

/* Fills targets, and returns the name of the part that has a slide's notes, or NULL. */
static char *read_relationships(const OfficeParts *parts, const char *name, GHashTable *targets)
{
    g_autofree char *folder = g_path_get_dirname(name);
    g_autofree char *file = g_path_get_basename(name);
    g_autofree char *path = g_strdup_printf("%s/_rels/%s.rels", folder, file);
    g_autoptr(xmlTextReader) reader = office_xml_open(g_hash_table_lookup(parts->contents, path));
    char *notes = NULL;
    while (reader && xmlTextReaderRead(reader) == 1) {
        if (xmlTextReaderNodeType(reader) != XML_READER_TYPE_ELEMENT)
            continue;
        g_autofree char *id = office_xml_attribute(reader, "Id");
        g_autofree char *target = office_xml_attribute(reader, "Target");
        if (target && !notes && strstr(target, "/notesSlides/"))
            notes = g_strconcat("ppt", strstr(target, "/notesSlides/"), NULL);
        if (id && target)
            g_hash_table_insert(targets, g_steal_pointer(&id), g_steal_pointer(&target));
    }
    return notes;
}

static bool read_part(Walk *walk, const OfficeParts *parts, const char *name)
{
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *notes_name = read_relationships(parts, name, targets);
    const char *notes = notes_name ? g_hash_table_lookup(parts->contents, notes_name) : NULL;
    walk->targets = targets;
    bool is_whole = walk_part(walk, g_hash_table_lookup(parts->contents, name)) &&
                    (!notes || walk_part(walk, notes));
    walk->targets = NULL;
    return is_whole;
}

char *office_xml_text(const OfficeFormat *format, const OfficeParts *parts, GError **error)
{
    const char *manifest = g_hash_table_lookup(parts->contents, "META-INF/manifest.xml");
    if (manifest && strstr(manifest, "encryption-data")) {
        converter_fail_locked("the document", error);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    Walk walk = {format, .text = text};
    bool is_whole = true;
    for (const char *const *pattern = format->shown; *pattern; pattern++)
        for (guint i = 0; is_whole && i < parts->names->len; i++)
            if (g_pattern_match_simple(*pattern, parts->names->pdata[i]))
                is_whole = read_part(&walk, parts, parts->names->pdata[i]);
    g_free(walk.link);
    g_free(walk.cell_value);
    return office_xml_finish(text, is_whole, error);
}

char *office_xml_finish(const GString *text, bool is_whole, GError **error)
{
    if (text->len > CONVERTER_MAX_TEXT_BYTES)
        fail_as(error, ERROR_TOO_BIG, "the document has more than %d MiB of text",
                CONVERTER_MAX_TEXT_BYTES >> 20);
    else if (!is_whole)
        fail(error, "the document is damaged: its XML is not well formed");
    else
        return text_from_bytes(text->str, text->len);
    return NULL;
}
