/* The gate before a job's turn: a watch job wakes the model only for a changed page or new mail. */
#pragma once

#include "tools/tool.h"

/* Whether the turn should go on to the model. A page's change is stored in the turn's input and
 * taint, together with the page's new text, so read the turn again afterwards. False without an
 * error means that there is nothing to say. Call outside a transaction. */
bool watch_has_news(const ToolContext *context, GError **error);
