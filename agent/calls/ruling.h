/* Gathers the facts about a call from the turn and the store, for the policy to decide on. */
#pragma once

#include "calls/attempt.h"

/* Sets the attempt's verdict, and the call's record of why. Asks the planner if need be, and may
 * put its wording into the call. Fails when that wording is no good, or, without an error, when
 * the planner is down. */
bool ruling_decide(Pipeline *pipeline, Attempt *attempt, GError **error);
/* The same for what a command that has run would change: an array of Change. */
bool ruling_decide_changes(Pipeline *pipeline, Attempt *attempt, const GPtrArray *changes);

/* What to mark the text that the call saves with. */
const char *ruling_taint(const Pipeline *pipeline, const Call *call);
/* Why panic or a budget stops the call now, or NULL. */
char *ruling_obstacle(const ToolContext *context, const Attempt *attempt);
