/* Turns the bytes of a file or a download into text. */
#pragma once

#include "base/error.h"
#include "base/settings.h"

#define DOCUMENT_MAX_BYTES (20 << 20)
#define DOCUMENT_MAX_IMAGE_BYTES (5 << 20)

/* Valid UTF-8 with LF line ends, from text or a PDF. charset may be NULL. Binary data is refused.
 */
char *document_text(const Settings *settings, GBytes *bytes, const char *charset, GError **error);
