#include "base/text.h"
#include "channels/media.h"
#include "outbox/reply.h"
#include "tools/shared/mail_tool.h"
#include "workspace/workspace.h"

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->target = tool_path(context, argument_text(context, "path"), error);
    if (intent->target)
        intent->summary = g_strconcat("send you ", intent->target, NULL);
    return intent->target != NULL;
}

static GBytes *read_attachment(const ToolContext *context, const char *id, char **name,
                               GError **error)
{
    g_autoptr(LetterPart) part = mail_tool_attachment(context, id, error);
    if (!part)
        return NULL;
    if (g_bytes_get_size(part->bytes) > MEDIA_MAX_BYTES) {
        fail(error, "chats take files of %d MiB at most", MEDIA_MAX_BYTES >> 20);
        return NULL;
    }
    *name = g_path_get_basename(part->name);
    return g_bytes_ref(part->bytes);
}

static GBytes *read_path(const ToolContext *context, const char *path, char **name, GError **error)
{
    *name = g_path_get_basename(path);
    g_auto(Fd) root = workspace_open_root(context->settings, error);
    return root >= 0 ? workspace_read(root, path, MEDIA_MAX_BYTES, NULL, error) : NULL;
}

/* The workspace may change before the outbox gets to the file. Leaves "COPY/NAME" for run(). */
static bool copy_file(const ToolContext *context, ToolResult *result, GError **error)
{
    const char *path = context->intent->target;
    bool is_mailed = mail_tool_is_attachment(context, path);
    g_autofree char *name = NULL;
    g_autoptr(GBytes) bytes =
        (is_mailed ? read_attachment : read_path)(context, path, &name, error);
    if (!bytes)
        return false;
    if (g_bytes_get_size(bytes) == 0)
        return fail(error, "%s is empty, and chats refuse empty files", path);
    g_autofree char *key = text_random_hex(12);
    g_autofree char *copy = g_build_filename(context->settings->state, "outgoing", key, NULL);
    result->text = g_strconcat(copy, "/", g_strdelimit(name, "/", '_'), NULL);
    result->taint = is_mailed ? g_strdup(MAIL_TAINT) : NULL;
    return file_write(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static bool run(const ToolContext *context, ToolResult *result, G_GNUC_UNUSED GError **error)
{
    g_autofree char *prepared = result->text;
    g_autofree char *copy = g_path_get_dirname(prepared), *name = g_path_get_basename(prepared);
    reply_send_file(context->db, context->settings, context->chat, copy, name, NULL);
    result->text = g_strdup_printf("%s is on its way to this chat.", name);
    return true;
}

const Tool send_file_tool = {
    .name = "send_file",
    .description = "Send a file to this chat.",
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
