/* Gathers the facts about a call from the turn and the store, for the policy to decide on. */
#pragma once

#include "calls/pipeline.h"
#include "safety/policy.h"

/* Applies skill permissions and the mandate, asking the planner if need be. Sets call->mandate,
 * and call->verdict to the reason in words. A refused call's result may say what is allowed. */
Verdict ruling_decide(Pipeline *pipeline, const Tool *tool, Intent *intent, Call *call);

/* Why panic or a budget stops the call now, or NULL. */
char *ruling_obstacle(const ToolContext *context, const Tool *tool, const Intent *intent);
