#include "documents/office.h"

#include "base/embedded.h"
#include "documents/converter.h"
#include "documents/office_xml.h"
#include "documents/xlsx.h"

#include <string.h>

#define MAX_UNPACKED_BYTES (256 << 20)
#define PYTHON "exec /usr/bin/python3 -I -c \"$@\""

static const Converter lister = {"the zip or Office file", "unzip", "exec unzip -qql in",
                                 CONVERTER_MAX_TEXT_BYTES};
/* Prints the name and the content of each member that a pattern matches, with a NUL after each. */
static const Converter unpacker = {
    "the document", "unzip",
    "unzip -Z1 in \"$@\" 2>/dev/null | sort -V | while read -r name; do printf '%s\\0' \"$name\"; "
    "unzip -p -P '' in \"$name\" || exit; printf '\\0'; done",
    MAX_UNPACKED_BYTES};
static const Converter xls_converter = {"the workbook", "python3-xlrd", PYTHON,
                                        CONVERTER_MAX_TEXT_BYTES};
static const Converter doc_converter = {
    "the document", "antiword", "exec antiword -m UTF-8.txt -w 0 in", CONVERTER_MAX_TEXT_BYTES};

/* A NULL format is a workbook. */
static char *xml_text(const Settings *settings, const OfficeFormat *format, GBytes *bytes,
                      GError **error)
{
    const char *const *members = format ? format->members : xlsx_members;
    g_autoptr(GString) output = converter_run(settings, &unpacker, bytes, members, error);
    if (!output)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) contents = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *name = output->str, *end = name + output->len; name < end;) {
        char *content = MIN(name + strlen(name) + 1, end);
        g_ptr_array_add(names, name);
        g_hash_table_insert(contents, name, content);
        name = content + strlen(content) + 1;
    }
    OfficeParts parts = {names, contents};
    return format ? office_xml_text(format, &parts, error) : xlsx_text(&parts, error);
}

/* Each line of the listing starts with a size, and has the name after three spaces. */
static bool check_unpacked_size(const char *listing, GError **error)
{
    guint64 total = 0;
    for (const char *line = listing; line && total <= MAX_UNPACKED_BYTES;
         line = strchr(line + 1, '\n'))
        total += MIN(g_ascii_strtoull(line, NULL, 10), G_MAXUINT32);
    return total <= MAX_UNPACKED_BYTES ||
           fail_as(error, ERROR_TOO_BIG, "the document would unpack to more than %d MiB",
                   MAX_UNPACKED_BYTES >> 20);
}

bool office_read_zip(const Settings *settings, const DocumentSource *source, Document *document,
                     GError **error)
{
    g_autofree char *listing = converter_text(settings, &lister, source->bytes, NULL, error);
    if (!listing)
        return false;
    const OfficeFormat *format = office_formats;
    while (format->sign && !strstr(listing, format->sign))
        format++;
    bool is_workbook = strstr(listing, "   xl/workbook.xml\n");
    if (strstr(listing, "   encrypted-package\n"))
        return converter_fail_locked("the document", error);
    if (!format->sign && !is_workbook)
        document->text = g_strconcat("A zip archive. Bytes, date and name:\n", listing, NULL);
    else if (check_unpacked_size(listing, error))
        document->text = xml_text(settings, is_workbook ? NULL : format, source->bytes, error);
    return document->text != NULL;
}

/* Where the name of a stream first stands, in UTF-16; SIZE_MAX when it does not. */
static size_t find_stream(GBytes *bytes, const char *name)
{
    size_t size = 0, name_size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *wide =
        g_convert(name, (gssize)strlen(name) + 1, "UTF-16LE", "UTF-8", NULL, &name_size, NULL);
    const char *found = memmem(data, size, wide, name_size);
    return found ? (size_t)(found - data) : SIZE_MAX;
}

bool office_read_compound(const Settings *settings, const DocumentSource *source,
                          Document *document, GError **error)
{
    GBytes *bytes = source->bytes;
    /* Either may be embedded in the other, and the outer one is listed first. */
    size_t words = find_stream(bytes, "WordDocument");
    size_t sheets = MIN(find_stream(bytes, "Workbook"), find_stream(bytes, "Book"));
    if (find_stream(bytes, "EncryptedPackage") != SIZE_MAX)
        return converter_fail_locked("the document", error);
    if (words == sheets)
        return fail(error, "this old Office file is damaged, or is neither .doc nor .xls; a PDF of "
                           "it can be read");
    const char *script[] = {embedded_text("agent/documents/sheets.py"), NULL};
    document->text = words < sheets
                         ? converter_text(settings, &doc_converter, bytes, NULL, error)
                         : converter_text(settings, &xls_converter, bytes, script, error);
    return document->text != NULL;
}
