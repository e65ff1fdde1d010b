/* Tells a true "I will remind you at six" from an empty one, in any language. */
#pragma once

#include "store/reminders.h"

/* Whether any of these reminders may be the one that a reply promises, going by its time of day
 * or its words. */
bool reminders_match_claim(const GPtrArray *pending, const char *reply);
