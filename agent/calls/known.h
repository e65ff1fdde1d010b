/* Which addresses the owner knows, and which only someone else has mentioned. */
#pragma once

#include "tools/toolbox.h"

/* Whether an owner has typed it in any message. The address is in its normal form. */
bool known_is_typed(const ToolContext *context, const char *address);
/* Those that no owner has typed or confirmed, that are in no allow-list, contacts.md or USER.md,
 * and that no tool knows the owner to have written to. */
GStrv known_keep_new(const ToolContext *context, const Toolbox *toolbox, GStrv addresses);
