#include "documents/document.h"

#include "base/text.h"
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

static GBytes *as_utf8(GBytes *bytes, const char *charset, GError **error)
{
    g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", charset, error);
    if (!converter)
        return NULL;
    g_charset_converter_set_use_fallback(converter, true);
    g_autoptr(GInputStream) raw = g_memory_input_stream_new_from_bytes(bytes);
    g_autoptr(GInputStream) input = g_converter_input_stream_new(raw, G_CONVERTER(converter));
    g_autoptr(GOutputStream) output = g_memory_output_stream_new_resizable();
    if (g_output_stream_splice(output, input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, error) < 0)
        return NULL;
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(output));
}

char *document_text(const Settings *settings, GBytes *bytes, const char *charset, GError **error)
{
    if (starts_with(bytes, "%PDF-"))
        return pdf_text(settings, bytes, error);
    bool is_utf8 = !charset || g_ascii_strcasecmp(charset, "utf-8") == 0;
    g_autoptr(GBytes) utf8 = is_utf8 ? g_bytes_ref(bytes) : as_utf8(bytes, charset, error);
    if (!utf8)
        return NULL;
    size_t size = 0;
    const char *data = g_bytes_get_data(utf8, &size);
    if (size > 0 && memchr(data, '\0', size)) {
        fail(error, "it is binary data (%zu bytes), not UTF-8 text, a PDF or an image", size);
        return NULL;
    }
    return text_from_bytes(size > 0 ? data : "", size);
}
