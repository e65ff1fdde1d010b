/* The bytes of a file that a model names: one that came in this chat, or one of the workspace. */
#pragma once

#include "store/messages.h"
#include "tools/tool.h"

/* media is what media_find() gives for the path. Sets the result's taint. */
GBytes *file_bytes_read(const ToolContext *context, const char *path, const Message *media,
                        ToolResult *result, GError **error);
