/* Carries one edit of a text over to another version of it. */
#pragma once

#include <glib.h>

/* `present` with the edit from `base` to `target`. NULL when both changed the same lines of base,
 * or one of them is not text. Unlike diff3, edits of neighbouring lines merge, as those of a list
 * do. */
GBytes *merge_edit(GBytes *base, GBytes *target, GBytes *present);
