#include "tools/shared/named_file.h"

#include "base/text.h"
#include "channels/media.h"
#include "store/guest_folders.h"
#include "tools/shared/mail_tool.h"
#include "workspace/workspace.h"

char *named_file_path(const ToolContext *context, const char *typed, GError **error)
{
    g_autofree char *path = workspace_path(typed, error);
    g_autoptr(Message) media = path ? media_find(context->db, context->chat->id, path) : NULL;
    return !path || media ? g_steal_pointer(&path) : tool_path(context, path, error);
}

static LetterPart *read_sent(const ToolContext *context, const Message *message, const char *path,
                             GError **error)
{
    g_autofree char *file = media_fetch(context->db, context->settings, message, error);
    g_autoptr(GBytes) bytes = file ? file_read(file, NULL) : NULL;
    if (file && !bytes)
        fail(error, "it is no longer kept");
    g_autofree char *name =
        g_path_get_basename(text_is_set(message->media_name) ? message->media_name : path);
    return bytes ? letter_part_new(name, message->media_type, bytes) : NULL;
}

static LetterPart *read_own(const ToolContext *context, const char *path, GError **error)
{
    if (context->is_guest && !guest_folder_holds(context->db, path)) {
        fail(error, "it was deleted");
        return NULL;
    }
    g_auto(Fd) root = workspace_open_root(context->settings, error);
    g_autoptr(GBytes) bytes =
        root >= 0 ? workspace_read(root, path, DOCUMENT_MAX_BYTES, error) : NULL;
    g_autofree char *name = g_path_get_basename(path);
    return bytes ? letter_part_new(name, NULL, bytes) : NULL;
}

LetterPart *named_file_read(const ToolContext *context, const char *path, char **taint,
                            GError **error)
{
    g_autoptr(Message) media = media_find(context->db, context->chat->id, path);
    if (!media && !mail_tool_is_attachment(context, path))
        return read_own(context, path, error);
    LetterPart *file = media ? read_sent(context, media, path, taint ? error : NULL)
                             : mail_tool_attachment(context, path, taint ? error : NULL);
    if (taint)
        *taint = media ? g_strconcat("the file ", path, NULL) : g_strdup(MAIL_TAINT);
    else if (!file)
        fail(error, "%s could not be got; read_file says why", path);
    return file;
}
