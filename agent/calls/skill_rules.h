/* What the skills that a turn has used mean for its later calls. */
#pragma once

#include "tools/tool.h"

/* Whether the call is outside their manifests, which also raises it to high. False in a turn
 * without a skill. */
bool skill_rules_rate(const ToolContext *context, const Tool *tool, Intent *intent);
