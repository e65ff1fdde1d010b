/* Shows how two versions of a file differ. */
#pragma once

#include "base/error.h"

/* Whether bytes are UTF-8 text. */
bool diff_can_show(GBytes *bytes);

/* The hunks of a unified diff of two texts, without the file names; "" when they are equal. */
char *diff_hunks(GBytes *before, GBytes *after, int context_lines, GError **error);
