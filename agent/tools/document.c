#include "tools/document.h"

#include "base/text.h"
#include "workspace/sandbox.h"

#include <gio/gio.h>
#include <string.h>

#define MAX_PDF_TEXT_BYTES (8 << 20)
#define FOOTER_TOKENS 40
#define MIN_PAGE_TOKENS 16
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

/* Ends at a line break when there is one in the second half. */
static size_t page_length(const char *text, size_t max_tokens)
{
    g_autofree char *clipped = text_clip_tokens(text, max_tokens);
    if (text_is(clipped, text))
        return strlen(text);
    size_t length = strlen(clipped) - strlen("…");
    const char *line_end = g_strrstr_len(text, (gssize)length, "\n");
    return line_end && line_end > text + length / 2 ? (size_t)(line_end + 1 - text) : length;
}

char *document_page(const ToolContext *context, const cJSON *arguments, const char *text,
                    GError **error)
{
    size_t total = strlen(text);
    int64_t offset = json_int(arguments, "offset");
    if (offset < 0 || (offset > 0 && (size_t)offset >= total)) {
        fail(error, "the offset is outside the text, which has %zu bytes", total);
        return NULL;
    }
    if (total == 0)
        return g_strdup("(empty)");
    size_t start = (size_t)offset;
    while ((text[start] & 0xC0) == 0x80)
        start--;
    size_t tokens = MAX(context->result_tokens, FOOTER_TOKENS + MIN_PAGE_TOKENS) - FOOTER_TOKENS;
    size_t length = page_length(text + start, tokens);
    if (start + length == total)
        return g_strdup(text + start);
    return g_strdup_printf("%.*s\n[%zu bytes more: call again with offset %zu]", (int)length,
                           text + start, total - start - length, start + length);
}

bool document_show_image(GBytes *bytes, ToolResult *result, GError **error)
{
    if (g_bytes_get_size(bytes) > DOCUMENT_MAX_IMAGE_BYTES)
        return fail_as(error, ERROR_TOO_BIG, "the image is larger than %d MiB",
                       DOCUMENT_MAX_IMAGE_BYTES >> 20);
    result->image = g_bytes_ref(bytes);
    result->text = g_strdup_printf("An image (%s).", file_image_type(bytes));
    return true;
}
