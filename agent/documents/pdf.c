#include "documents/pdf.h"

#include "base/text.h"
#include "documents/converter.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TEXT_BYTES (8 << 20)
/* A scanner's app stamps its name or the date on a page that is otherwise a picture. */
#define MAX_STAMP_BYTES 100

static const Converter text_converter = {"the PDF", "poppler-utils",
                                         "exec pdftotext -layout -enc UTF-8 in -", MAX_TEXT_BYTES};
static const Converter image_lister = {"the PDF", "poppler-utils", "exec pdfimages -list in",
                                       MAX_TEXT_BYTES};
static const Converter page_drawer = {"the PDF", "poppler-utils",
                                      "exec pdftoppm -jpeg -scale-to 1568 -f $1 -l $1 in",
                                      DOCUMENT_MAX_IMAGE_BYTES};

static bool draw_page(const Settings *settings, GBytes *bytes, int page, Document *document,
                      GError **error)
{
    g_autofree char *number = g_strdup_printf("%d", page);
    GString *jpeg =
        converter_run(settings, &page_drawer, bytes, (const char *[]){number, NULL}, error);
    document->image = jpeg ? g_string_free_to_bytes(jpeg) : NULL;
    return jpeg != NULL;
}

/* By page from 0. The images are listed only if some page has hardly any text. */
static bool *find_scans(const Settings *settings, GBytes *bytes, GStrv pages, guint count)
{
    bool *is_scan = g_new0(bool, count + 1);
    g_autofree bool *is_bare = g_new0(bool, count + 1);
    bool has_bare = false;
    for (guint i = 0; i < count; i++) {
        g_autofree char *words = text_one_line(pages[i], 2 * MAX_STAMP_BYTES);
        is_scan[i] = !*words;
        is_bare[i] = *words && strlen(words) <= MAX_STAMP_BYTES;
        has_bare |= is_bare[i];
    }
    g_autoptr(GString) images =
        has_bare ? converter_run(settings, &image_lister, bytes, NULL, NULL) : NULL;
    for (const char *line = images ? images->str : ""; (line = strchr(line, '\n')); line++) {
        size_t page = strtoul(line, NULL, 10);
        if (page >= 1 && page <= count)
            is_scan[page - 1] |= is_bare[page - 1];
    }
    return is_scan;
}

static char *join_pages(GStrv pages, const bool *is_scan, guint count)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        if (is_scan[i] && i == 0)
            g_string_append_printf(text, "[Page 1 of %u is the picture shown]\n", count);
        else if (is_scan[i])
            g_string_append_printf(text, "[Page %u is a picture: call again with page %u]\n", i + 1,
                                   i + 1);
        else if (i > 0)
            g_string_append_printf(text, "[Page %u]\n", i + 1);
        g_string_append(text, pages[i]);
    }
    return g_string_free(text, false);
}

bool pdf_read(const Settings *settings, const DocumentSource *source, Document *document,
              GError **error)
{
    if (source->page > 0) {
        document->text = g_strdup_printf("Page %d, as a picture.", source->page);
        return draw_page(settings, source->bytes, source->page, document, error);
    }
    g_autofree char *text = converter_text(settings, &text_converter, source->bytes, NULL, error);
    if (!text)
        return false;
    g_auto(GStrv) pages = g_strsplit(text, "\f", -1);
    guint count = MAX(g_strv_length(pages), 1) - 1; /* A form feed ends each. */
    g_autofree bool *is_scan = find_scans(settings, source->bytes, pages, count);
    document->text = join_pages(pages, is_scan, count);
    return !is_scan[0] || draw_page(settings, source->bytes, 1, document, error);
}
