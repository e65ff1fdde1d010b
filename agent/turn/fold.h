/* Keeps a conversation within its budget, by having the model summarise its older half. */
#pragma once

#include "tools/tool.h"

/* Does nothing while it fits. A failure or a kill changes nothing, and the next turn tries again.
 */
void fold_if_due(const ToolContext *context, size_t budget_tokens);
