#include "base/file.h"
#include "base/text.h"
#include "channels/media.h"
#include "channels/web_api.h"
#include "documents/picture.h"
#include "outbox/reply.h"
#include "tools/shared/named_file.h"

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->target = named_file_path(context, argument_text(context, "path"), error);
    if (intent->target)
        intent->summary = g_strconcat("send you ", intent->target, NULL);
    return intent->target != NULL;
}

/* A picture that the channel would refuse goes as a JPEG. */
static bool fit_picture(const ToolContext *context, LetterPart *file, GError **error)
{
    size_t max_bytes = channel_of(context->chat)->max_picture_bytes;
    if (!max_bytes || !picture_is(file->bytes) || web_api_photo_type(file->bytes, max_bytes))
        return true;
    GBytes *jpeg = picture_to_jpeg(context->settings, file->bytes, 1, error);
    if (!jpeg)
        return false;
    g_autofree char *name = file->name;
    g_bytes_unref(file->bytes);
    file->bytes = jpeg;
    file->name = g_strconcat(name, ".jpg", NULL);
    return true;
}

/* The workspace may change before the outbox gets to the file. Leaves "COPY/NAME" for run(). */
static bool copy_file(const ToolContext *context, ToolResult *result, GError **error)
{
    const char *path = context->intent->target;
    g_autoptr(LetterPart) file = named_file_read(context, path, &result->taint, error);
    if (!file || !fit_picture(context, file, error))
        return false;
    size_t size = g_bytes_get_size(file->bytes);
    if (size == 0)
        return fail(error, "%s is empty, and chats refuse empty files", path);
    if (size > MEDIA_MAX_BYTES)
        return fail(error, "chats take files of %d MiB at most", MEDIA_MAX_BYTES >> 20);
    g_autofree char *name = g_path_get_basename(file->name);
    g_autofree char *key = text_random_hex(12);
    g_autofree char *copy = g_build_filename(context->settings->state, "outgoing", key, NULL);
    result->text = g_strconcat(copy, "/", g_strdelimit(name, "/", '_'), NULL);
    return file_write(copy, g_bytes_get_data(file->bytes, NULL), size, error);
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
