#include "tools/shared/file_bytes.h"

#include "channels/media.h"
#include "documents/document.h"
#include "store/guest_folders.h"
#include "workspace/workspace.h"

static GBytes *read_media(const ToolContext *context, const Message *message, GError **error)
{
    g_autofree char *path = media_fetch(context->db, context->settings, message, error);
    GBytes *bytes = path ? file_read(path, NULL) : NULL;
    if (path && !bytes)
        fail(error, "it is no longer kept");
    return bytes;
}

GBytes *file_bytes_read(const ToolContext *context, const char *path, const Message *media,
                        ToolResult *result, GError **error)
{
    GBytes *bytes = NULL;
    if (media) {
        bytes = read_media(context, media, error);
    } else if (context->is_guest && !guest_folder_holds(context->db, path)) {
        fail(error, "it was deleted");
    } else {
        g_auto(Fd) root = workspace_open_root(context->settings, error);
        bytes = root >= 0 ? workspace_read(root, path, DOCUMENT_MAX_BYTES, NULL, error) : NULL;
    }
    /* A channel's reason for having no file is outside text too. */
    if (bytes || media)
        result->taint = g_strconcat("the file ", path, NULL);
    return bytes;
}
