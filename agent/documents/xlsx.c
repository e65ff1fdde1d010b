#include "documents/xlsx.h"

#include "base/array.h"
#include "base/text.h"
#include "documents/converter.h"

#include <string.h>

#define MAX_COLUMNS 16384
#define MAX_FORMAT_BYTES 255
#define DAY_SECONDS 86400
#define LAST_DAY 2957003 /* The last of the year 9999, counted from 1904. */
#define DAYS_BEFORE_1970 25569
#define DAYS_BEFORE_1904 1462
#define MISSING_LEAP_DAY 60 /* Excel counts a 29 February 1900. */

const char *const xlsx_members[] = {"xl/workbook.xml",     "xl/_rels/workbook.xml.rels",
                                    "xl/styles.xml",       "xl/[sS]haredStrings.xml",
                                    "xl/worksheets/*.xml", NULL};

/* A date is stored as a number of days, and only its cell's format tells it from an amount. */
typedef enum {
    AMOUNT,
    MOMENT,
    DURATION
} Meaning;

typedef struct {
    xmlTextReader *reader;
    GString *text;
    bool counts_from_1904, is_in_cell_styles;
    GPtrArray *sheets;   /* The name of each, and then the id of its part. */
    GHashTable *targets; /* The parts, by id. */
    GHashTable *formats; /* The workbook's own, by id. */
    GByteArray *styles;  /* The Meaning of each. */
    GPtrArray *strings;
    GString *value, *formula;
    GString *gathering; /* One of those two, or NULL. */
    char *type;
    Meaning meaning;
    guint column, written_column; /* From 1. */
} Book;

static guint64 number_of(const Book *book, const char *name)
{
    g_autofree char *digits = office_xml_attribute(book->reader, name);
    return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
}

static Meaning meaning_of_code(const char *code)
{
    g_autofree char *start = text_clip(code, MAX_FORMAT_BYTES);
    if (g_regex_match_simple("\\[(h+|m+|s+)\\]", start, G_REGEX_CASELESS, 0))
        return DURATION;
    /* Quotes, brackets and escapes hold literal text, colours and currencies. */
    return g_regex_match_simple("^(?:\"[^\"]*\"|\\[[^]]*\\]|[\\\\_*].|[^dmyhs\"[])*+[dmyhs]", start,
                                G_REGEX_CASELESS, 0)
               ? MOMENT
               : AMOUNT;
}

static Meaning meaning_of_style(const Book *book)
{
    g_autofree char *key = office_xml_attribute(book->reader, "numFmtId");
    const char *code = key ? g_hash_table_lookup(book->formats, key) : NULL;
    if (code)
        return meaning_of_code(code);
    /* The formats that ECMA-376 builds in, East Asia's too. */
    guint64 id = number_of(book, "numFmtId");
    bool is_moment = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 ||
                     (id >= 50 && id <= 58);
    return id == 46 ? DURATION : is_moment ? MOMENT : AMOUNT;
}

static char *shown_number(const Book *book)
{
    double number = g_ascii_strtod(book->value->str, NULL);
    bool is_days = ABS(number) < LAST_DAY &&
                   (book->meaning == DURATION || (book->meaning == MOMENT && number >= 0));
    if (!is_days) {
        /* A spreadsheet's own precision: 0.1 + 0.2 is 0.3. */
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        return g_strdup(g_ascii_formatd(digits, sizeof digits, "%.15g", number));
    }
    int64_t seconds = (int64_t)(ABS(number) * DAY_SECONDS + 0.5);
    if (book->meaning == DURATION || number < 1)
        return g_strdup_printf("%s%02d:%02d:%02d", number < 0 ? "-" : "", (int)(seconds / 3600),
                               (int)(seconds / 60 % 60), (int)(seconds % 60));
    int64_t shift = book->counts_from_1904 ? DAYS_BEFORE_1904 : number < MISSING_LEAP_DAY;
    g_autoptr(GDateTime) moment =
        g_date_time_new_from_unix_utc(seconds + (shift - DAYS_BEFORE_1970) * DAY_SECONDS);
    return g_date_time_format(moment, seconds % DAY_SECONDS ? "%F %T" : "%F");
}

static char *shown_words(GString *words)
{
    g_string_replace(words, "_x000D_", " ", 0);
    g_string_replace(words, "|", "\\|", 0);
    return text_one_line(words->str, words->len);
}

static char *shown_cell(const Book *book)
{
    const char *type = book->type, *value = book->value->str;
    /* A workbook that a script wrote has no results until a spreadsheet program saves it. */
    if (!*value && book->formula->len && !text_is(type, "str"))
        return shown_words(g_string_prepend_c(book->formula, '='));
    if (*value && (!type || text_is(type, "n")))
        return shown_number(book);
    if (*value && text_is(type, "b"))
        return g_strdup(*value == '0' ? "FALSE" : "TRUE");
    if (!*value || !text_is(type, "s"))
        return shown_words(book->value);
    guint64 index = g_ascii_strtoull(value, NULL, 10);
    return g_strdup(index < book->strings->len ? book->strings->pdata[index] : "");
}

static void begin_cell(Book *book)
{
    g_autofree char *place = office_xml_attribute(book->reader, "r");
    guint column = 0;
    for (const char *at = place; at && g_ascii_isupper(*at) && column < MAX_COLUMNS; at++)
        column = column * 26 + (guint)(*at - 'A' + 1);
    book->column = MAX(MIN(column, MAX_COLUMNS), book->column + 1);
    guint64 style = number_of(book, "s");
    book->meaning = style < book->styles->len ? book->styles->data[style] : AMOUNT;
    g_free(book->type);
    book->type = office_xml_attribute(book->reader, "t");
    g_string_truncate(book->value, 0);
    g_string_truncate(book->formula, 0);
}

static void end_cell(Book *book)
{
    g_autofree char *shown = shown_cell(book);
    if (!*shown)
        return;
    for (guint column = MAX(book->written_column, 1); column < book->column; column++)
        g_string_append(book->text, " | ");
    g_string_append(book->text, shown);
    book->written_column = book->column;
}

static void keep_pair(const Book *book, GHashTable *table, const char *key, const char *value)
{
    char *found = office_xml_attribute(book->reader, key);
    if (found)
        g_hash_table_insert(table, found, office_xml_attribute(book->reader, value));
}

/* No name means one thing in one part and another in the next, so all parts share this. */
static void enter(Book *book, const char *name)
{
    if (text_is(name, "c")) {
        begin_cell(book);
    } else if (text_is(name, "v") || text_is(name, "t") || text_is(name, "f")) {
        book->gathering = *name == 'f' ? book->formula : book->value;
    } else if (text_is(name, "si")) {
        g_string_truncate(book->value, 0);
    } else if (text_is(name, "numFmt")) {
        keep_pair(book, book->formats, "numFmtId", "formatCode");
    } else if (text_is(name, "cellXfs")) {
        book->is_in_cell_styles = true;
    } else if (text_is(name, "xf") && book->is_in_cell_styles) {
        g_byte_array_append(book->styles, &(guint8){(guint8)meaning_of_style(book)}, 1);
    } else if (text_is(name, "Relationship")) {
        keep_pair(book, book->targets, "Id", "Target");
    } else if (text_is(name, "sheet")) {
        g_ptr_array_add(book->sheets, office_xml_attribute(book->reader, "name"));
        g_ptr_array_add(book->sheets, office_xml_attribute(book->reader, "id"));
    } else if (text_is(name, "workbookPr")) {
        g_autofree char *flag = office_xml_attribute(book->reader, "date1904");
        book->counts_from_1904 = text_is(flag, "1") || text_is(flag, "true");
    }
}

static void leave(Book *book, const char *name)
{
    book->gathering = NULL;
    if (text_is(name, "c")) {
        end_cell(book);
    } else if (text_is(name, "si")) {
        g_ptr_array_add(book->strings, shown_words(book->value));
    } else if (text_is(name, "cellXfs")) {
        book->is_in_cell_styles = false;
    } else if (text_is(name, "row")) {
        g_string_append(book->text, book->written_column ? "\n" : "");
        book->column = book->written_column = 0;
    }
}

static bool is_full(const Book *book)
{
    return book->text->len > CONVERTER_MAX_TEXT_BYTES;
}

static bool read_part(Book *book, const char *xml)
{
    g_autoptr(xmlTextReader) reader = book->reader = office_xml_open(xml);
    int status = reader ? xmlTextReaderRead(reader) : -1;
    while (status == 1 && !is_full(book)) {
        int type = xmlTextReaderNodeType(reader);
        const char *name = (const char *)xmlTextReaderConstLocalName(reader);
        /* A guide to pronunciation, and other programs' additions. */
        bool is_skipped = text_is(name, "rPh") || text_is(name, "extLst");
        if (type == XML_READER_TYPE_ELEMENT && !is_skipped) {
            enter(book, name);
            if (xmlTextReaderIsEmptyElement(reader))
                leave(book, name);
        } else if (type == XML_READER_TYPE_END_ELEMENT) {
            leave(book, name);
        } else if (book->gathering && type != XML_READER_TYPE_COMMENT &&
                   xmlTextReaderHasValue(reader)) {
            g_string_append(book->gathering, (const char *)xmlTextReaderConstValue(reader));
        }
        status = is_skipped ? xmlTextReaderNext(reader) : xmlTextReaderRead(reader);
    }
    return status == 0;
}

static bool read_sheet(Book *book, const OfficeParts *parts, const char *name, const char *id)
{
    const char *target = id ? g_hash_table_lookup(book->targets, id) : NULL;
    const char *inside = target ? strstr(target, "worksheets/") : NULL;
    if (!inside)
        return target != NULL; /* A chart may have a sheet to itself. */
    g_autofree char *path = g_strconcat("xl/", inside, NULL);
    g_string_append_printf(book->text, "# Sheet: %s\n", name ? name : "");
    const char *xml = g_hash_table_lookup(parts->contents, path);
    /* Many names for one large part would take as many times as long. */
    g_hash_table_remove(parts->contents, path);
    return read_part(book, xml);
}

static bool read_book(Book *book, const OfficeParts *parts)
{
    ARRAY_EACH (const char, name, parts->names)
        if (!strstr(name, "/worksheets/") &&
            !read_part(book, g_hash_table_lookup(parts->contents, name)))
            return false;
    for (guint i = 0; i < book->sheets->len; i += 2)
        if (!read_sheet(book, parts, book->sheets->pdata[i], book->sheets->pdata[i + 1]))
            return false;
    return book->sheets->len > 0;
}

char *xlsx_text(const OfficeParts *parts, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL), formula = g_string_new(NULL);
    g_autoptr(GPtrArray) sheets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) formats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GByteArray) styles = g_byte_array_new();
    Book book = {.text = text,
                 .sheets = sheets,
                 .targets = targets,
                 .formats = formats,
                 .styles = styles,
                 .strings = strings,
                 .value = value,
                 .formula = formula};
    bool is_whole = read_book(&book, parts);
    g_free(book.type);
    return office_xml_finish(text, is_whole, error);
}
