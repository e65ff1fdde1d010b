#include "base/text.h"
#include "channels/media.h"
#include "outbox/reply.h"
#include "tools/tool.h"
#include "workspace/workspace.h"

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    intent->target = tool_path(context, json_text(arguments, "path"), error);
    if (intent->target)
        intent->summary = g_strconcat("send you ", intent->target, NULL);
    return intent->target != NULL;
}

/* The workspace may change before the outbox gets to the file. */
static bool copy_file(const ToolContext *context, const Intent *intent, ToolResult *result,
                      GError **error)
{
    const char *path = intent->target;
    g_auto(Fd) root = workspace_open_root(context->settings, error);
    g_autoptr(GBytes) bytes =
        root >= 0 ? workspace_read(root, path, MEDIA_MAX_BYTES, NULL, error) : NULL;
    if (!bytes)
        return false;
    if (g_bytes_get_size(bytes) == 0)
        return fail(error, "%s is empty, and chats refuse empty files", path);
    g_autofree char *key = text_random_hex(12);
    result->text = g_build_filename(context->settings->state, "outgoing", key, NULL);
    return file_write(result->text, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                G_GNUC_UNUSED const cJSON *arguments, const Intent *intent, ToolResult *result,
                G_GNUC_UNUSED GError **error)
{
    g_autofree char *copy = result->text;
    g_autofree char *name = g_path_get_basename(intent->target);
    reply_send_file(context->db, context->settings, context->chat, copy, name, NULL);
    result->text = g_strdup_printf("%s is on its way to this chat.", name);
    return true;
}

const Tool send_file_tool = {
    .name = "send_file",
    .description = "Send a workspace file to this chat.",
    .guest_description = "Send a file of this chat's folder.",
    .parameters = (const ToolParameter[]){{"path", "string", true}, {0}},
    .target_parameter = "path",
    .is_transactional = true,
    .delivers = true,
    .effect = EFFECT_LOOK,
    .prepare = copy_file,
    .inspect = inspect,
    .run = run,
};
