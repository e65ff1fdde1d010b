/* A file that a model names: one of the workspace, one sent in this chat, or a mail's attachment.
 */
#pragma once

#include "mail/letter.h"
#include "tools/tool.h"

/* What the model typed, in the form that named_file_read() takes. */
char *named_file_path(const ToolContext *context, const char *typed, GError **error);
/* For a sent or attached file, the name and the reason for a failure are outside text, so *taint is
 * set. Where taint is NULL, as in inspect(), that reason is left out. */
LetterPart *named_file_read(const ToolContext *context, const char *path, char **taint,
                            GError **error);
