/* What the skills that a turn has used mean for its later calls. */
#pragma once

#include "tools/tool.h"

/* Raises a call outside their manifests to high, and lowers a fetch from a host that one names
 * exactly to low. Changes nothing in a turn without a skill, or for a blocked call. */
void skill_rules_rate(const ToolContext *context, const Tool *tool, Intent *intent);
