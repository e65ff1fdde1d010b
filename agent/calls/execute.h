/* Runs a call that has been allowed, and records what came of it. */
#pragma once

#include "calls/attempt.h"

/* A command's changes then go through the rules in their turn: it may end up skipped, or with
 * VERDICT_CONFIRM and yet to be asked about. One that was asked about so is not run again. */
void execute_call(Pipeline *pipeline, Attempt *attempt);

/* False once /stop has ended the turn, it waits for an answer, or the store has failed. */
bool execute_may_go_on(const Pipeline *pipeline);
