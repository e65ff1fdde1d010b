/* What write_file and edit_file share: all but how the new text comes about. */
#pragma once

#include "tools/tool.h"

typedef struct {
    /* The file's new text. The old is NULL where there is no file, or keeps_text is false. */
    char *(*rewrite)(const char *old, const cJSON *arguments, GError **error);
    /* It works on the old text, and so means the same if someone changes that meanwhile. */
    bool keeps_text;
    const char *verb, *past_verb; /* Of the summary, and of the result. */
} FileEdit;

bool file_edit_inspect(const FileEdit *edit, const ToolContext *context, Intent *intent,
                       GError **error);
bool file_edit_run(const FileEdit *edit, const ToolContext *context, ToolResult *result,
                   GError **error);
char *file_edit_normalize_target(const ToolContext *context, const char *target);
