#include "tools/tool.h"

#include "base/secret.h"
#include "base/text.h"
#include "workspace/guest_folder.h"

#include <string.h>

#define FOOTER_TOKENS 40
#define MIN_EXCERPT_TOKENS 16

bool tool_inspect(const Tool *tool, const ToolContext *context, const cJSON *arguments,
                  Intent *intent, GError **error)
{
    ToolContext of_call = *context;
    of_call.tool = tool;
    of_call.arguments = arguments;
    intent_clear(intent);
    *intent = (Intent){tool->effect};
    return tool->inspect(&of_call, intent, error);
}

const char *argument_text(const ToolContext *context, const char *name)
{
    return json_text(context->arguments, name);
}

int64_t argument_int(const ToolContext *context, const char *name)
{
    return json_int(context->arguments, name);
}

char *tool_preview(const char *text)
{
    g_autofree char *revealed = text_reveal(text);
    return text_as_code_block(revealed, "");
}

/* Ends at a line break when there is one in the second half. */
static size_t excerpt_length(const char *text, size_t max_tokens)
{
    g_autofree char *clipped = text_clip_tokens(text, max_tokens);
    if (text_is(clipped, text))
        return strlen(text);
    size_t length = strlen(clipped) - strlen("…");
    const char *line_end = g_strrstr_len(text, (gssize)length, "\n");
    return line_end && line_end > text + length / 2 ? (size_t)(line_end + 1 - text) : length;
}

char *tool_excerpt(const ToolContext *context, const char *text, GError **error)
{
    g_autofree char *hidden = secret_hide(text); /* Before a page's edge can split a key. */
    text = hidden;
    size_t total = strlen(text);
    int64_t offset = argument_int(context, "offset");
    if (offset < 0 || (offset > 0 && (size_t)offset >= total)) {
        fail(error, "the offset is outside the text, which has %zu bytes", total);
        return NULL;
    }
    if (total == 0)
        return g_strdup("(empty)");
    size_t start = (size_t)offset;
    while ((text[start] & 0xC0) == 0x80)
        start--;
    size_t tokens = MAX(context->result_tokens, FOOTER_TOKENS + MIN_EXCERPT_TOKENS) - FOOTER_TOKENS;
    size_t length = excerpt_length(text + start, tokens);
    if (start + length == total)
        return g_strdup(text + start);
    return g_strdup_printf("%.*s\n[%zu bytes more: call again with offset %zu]", (int)length,
                           text + start, total - start - length, start + length);
}

char *tool_path(const ToolContext *context, const char *typed, GError **error)
{
    return context->is_guest
               ? guest_folder_path(context->db, context->settings, context->chat, typed, error)
               : workspace_path(typed, error);
}

bool tool_show_document(const ToolContext *context, const Document *document, ToolResult *result,
                        GError **error)
{
    result->text = tool_excerpt(context, document->text, error);
    if (result->text && document->image && argument_int(context, "offset") == 0)
        result->image = g_bytes_ref(document->image);
    return result->text != NULL;
}

int tool_page(const cJSON *arguments)
{
    return (int)CLAMP(json_int(arguments, "page"), 0, G_MAXINT);
}
