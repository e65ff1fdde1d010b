/* Turns the bytes of a file or a download into a tool's result. */
#pragma once

#include "tools/tool.h"

#define DOCUMENT_MAX_BYTES (20 << 20)
#define DOCUMENT_MAX_IMAGE_BYTES (5 << 20)

#define OFFSET_PARAMETER                                                                           \
    {                                                                                              \
        "offset", "integer"                                                                        \
    }

/* Valid UTF-8 with LF line ends, from text or a PDF. charset may be NULL. Binary data is refused.
 */
char *document_text(const Settings *settings, GBytes *bytes, const char *charset, GError **error);

/* As much of a text as fits a result, from the call's "offset", ending with how to get the rest. */
char *document_page(const ToolContext *context, const cJSON *arguments, const char *text,
                    GError **error);

/* For bytes that file_image_type() knows. */
bool document_show_image(GBytes *bytes, ToolResult *result, GError **error);
