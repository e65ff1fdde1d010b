/* What changed between two looks at a watched page. Pure. */
#pragma once

#include "base/clock.h"

/* The lines that came ("+ ") and then those that went ("- "). NULL when the two differ only in
 * spacing, in the order of their lines, or in telling the present time or an age. */
char *page_change(const char *before, const char *after, int64_t now, GTimeZone *zone);
