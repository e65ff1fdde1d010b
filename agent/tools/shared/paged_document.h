/* Shows a document part by part, and converts it once however many turns that takes. */
#pragma once

#include "tools/tool.h"

/* The part that the call's "offset" or "page" asks for. Sets the links of the whole. */
bool paged_document_show(const ToolContext *context, GBytes *bytes, const char *type,
                         ToolResult *result, GError **error);
