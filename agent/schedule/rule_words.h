/* Says a recurrence rule in words. Pure. */
#pragma once

#include <glib.h>

/* Such as "weekly on Monday and Thursday, until Friday 12 March 2027". What has no plain words is
 * left as the rule has it. NULL for a NULL rule. */
char *rule_words(const char *rule, GTimeZone *zone);
