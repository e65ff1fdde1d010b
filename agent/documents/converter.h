/* Runs a converter in the sandbox, where it has neither the network nor the workspace. */
#pragma once

#include "base/settings.h"

#define CONVERTER_MAX_TEXT_BYTES (32 << 20)

typedef struct {
    const char *subject; /* Such as "the PDF". */
    const char *package; /* Debian's, named when the script ends with status 127. */
    const char *script;  /* For sh. The input is the file `in`. */
    size_t max_output_bytes;
} Converter;

/* Returns what the script printed. arguments become its "$@", and may be NULL. */
GString *converter_run(const Settings *settings, const Converter *converter, GBytes *input,
                       const char *const *arguments, GError **error);
char *converter_text(const Settings *settings, const Converter *converter, GBytes *input,
                     const char *const *arguments, GError **error);

/* Sets the error for a document that needs a password, and returns false. */
bool converter_fail_locked(const char *subject, GError **error);
