/* The one place where the bytes of a file, a page or a mail become text, and go back. */
#pragma once

#include "base/error.h"

/* Valid UTF-8 with no byte order mark, and lines ending in LF. Fails for binary data.
 * label is the charset that came with the bytes, read as a browser would; it may be NULL. */
char *encoding_decode(GBytes *bytes, const char *label, GError **error);

/* The bytes of an edited file: text in the encoding of the original, with its byte order mark and
 * line ends. Plain UTF-8 when the original is NULL or binary. Fails, naming the cause, when that
 * encoding lacks a character, or the edit would destroy bytes that could not be read. */
GBytes *encoding_encode_like(const char *text, GBytes *original, GError **error);
