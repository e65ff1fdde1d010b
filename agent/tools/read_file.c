#include "tools/shared/named_file.h"
#include "tools/shared/paged_document.h"

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->target = named_file_path(context, argument_text(context, "path"), error);
    if (intent->target)
        intent->summary = g_strconcat("read ", intent->target, NULL);
    return intent->target != NULL;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    const char *path = context->intent->target;
    g_autoptr(LetterPart) file = named_file_read(context, path, &result->taint, error);
    if (file && !result->taint)
        result->taint = g_strconcat("the file ", path, NULL);
    bool is_shown = file && paged_document_show(context, file->bytes, file->type, result, error);
    g_clear_pointer(&result->links, g_free); /* The model may have written the file. */
    return is_shown;
}

const Tool read_file_tool = {
    .name = "read_file",
    .description = "Read text, PDF, Office or an image.",
    .guest_description = "Read a file of this chat's folder, or one sent in it (media/…).",
    .parameters = (const ToolParameter[]){{"path", "string", true},
                                          OFFSET_PARAMETER,
                                          {"page", "integer", false, "As a picture"},
                                          {0}},
    .target_parameter = "path",
    .effect = EFFECT_LOOK,
    .skill_permissions = "fs:read fs:write",
    .inspect = inspect,
    .run = run,
};
