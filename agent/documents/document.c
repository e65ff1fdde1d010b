#include "documents/document.h"

#include "base/encoding.h"
#include "base/text.h"
#include "documents/html_text.h"
#include "documents/page_meta.h"
#include "net/url.h"
#include "workspace/sandbox/sandbox.h"

#include <gio/gio.h>
#include <string.h>

#define MAX_PDF_TEXT_BYTES (8 << 20)
#define COMMAND_NOT_FOUND 127

static bool starts_with(GBytes *bytes, const char *signature)
{
    return g_bytes_get_size(bytes) >= strlen(signature) &&
           memcmp(g_bytes_get_data(bytes, NULL), signature, strlen(signature)) == 0;
}

static char *pdf_text(const Settings *settings, GBytes *bytes, GError **error)
{
    g_auto(SandboxResult) result = {0};
    SandboxJob job = {
        (const char *const[]){"pdftotext", "-layout", "-nopgbrk", "-enc", "UTF-8", "-", "-", NULL},
        bytes, .max_output_bytes = MAX_PDF_TEXT_BYTES};
    if (!sandbox_run(settings, &job, &result, error))
        return NULL;
    const ProcessResult *process = result.process;
    g_autofree char *said = text_one_line(process->errors->str, 200);
    if (process->status == COMMAND_NOT_FOUND)
        fail(error, "PDFs need pdftotext. Install it with: sudo apt install poppler-utils");
    else if (result.stopped || process->status != 0)
        fail(error, "the PDF cannot be read: %s", result.stopped ? result.stopped : said);
    else if (!process->output->str[strspn(process->output->str, " \n")])
        fail(error, "the PDF has no text; it may be a scan");
    else
        return g_utf8_make_valid(process->output->str, (gssize)process->output->len);
    return NULL;
}

char *document_text(const Settings *settings, GBytes *bytes, const char *charset, GError **error)
{
    return starts_with(bytes, "%PDF-") ? pdf_text(settings, bytes, error)
                                       : encoding_decode(bytes, charset, error);
}

void document_free(Document *document)
{
    g_free(document->text);
    g_bytes_unref(document->image);
    g_ptr_array_unref(document->links);
    g_free(document);
}

bool document_is_html(const char *type)
{
    return type && g_regex_match_simple("^\\s*(text/html|application/xhtml)", type,
                                        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_written_links(Document *document)
{
    /* JSON may escape its slashes. */
    g_auto(GStrv) pieces = g_strsplit(document->text, "\\/", -1);
    g_autofree char *text = g_strjoinv("/", pieces);
    g_auto(GStrv) urls = url_find_all(text);
    for (char **url = urls; *url; url++)
        g_ptr_array_add(document->links, g_strdup(*url));
}

Document *document_read(const Settings *settings, const DocumentSource *source, GError **error)
{
    g_autoptr(Document) document = g_new(Document, 1);
    *document = (Document){.links = g_ptr_array_new_with_free_func(g_free)};
    if (file_image_type(source->bytes)) {
        document->image = g_bytes_ref(source->bytes);
        document->text = g_strdup_printf("An image (%s).", file_image_type(source->bytes));
        return g_steal_pointer(&document);
    }
    bool is_html = document_is_html(source->type);
    g_autoptr(GString) raw = g_string_new_len(g_bytes_get_data(source->bytes, NULL),
                                              (gssize)g_bytes_get_size(source->bytes));
    g_autofree char *charset =
        page_meta_charset(source->type ? source->type : "", is_html ? raw : NULL);
    g_autofree char *text = document_text(settings, source->bytes, charset, error);
    document->text = text && is_html ? html_text(text, source->url, document->links, error)
                                     : g_steal_pointer(&text);
    if (!document->text)
        return NULL;
    add_written_links(document);
    return g_steal_pointer(&document);
}
