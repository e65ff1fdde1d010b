/* Engine.search through the CLI's own tool, in a call that sees only the query. */
#pragma once

#include "engines/engine.h"

cJSON *claude_search(const Model *model, const char *query, bool is_guest, GError **error);
