#include "channels/media.h"
#include "tools/shared/file_bytes.h"
#include "tools/shared/paged_document.h"
#include "workspace/workspace.h"

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autofree char *path = workspace_path(argument_text(context, "path"), error);
    if (!path)
        return false;
    g_autoptr(Message) media = media_find(context->db, context->chat->id, path);
    intent->target = media ? g_steal_pointer(&path) : tool_path(context, path, error);
    if (intent->target)
        intent->summary = g_strconcat("read ", intent->target, NULL);
    return intent->target != NULL;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(Message) media = media_find(context->db, context->chat->id, context->intent->target);
    g_autoptr(GBytes) bytes =
        file_bytes_read(context, context->intent->target, media, result, error);
    bool is_shown = bytes && paged_document_show(context, bytes, media ? media->media_type : NULL,
                                                 result, error);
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
