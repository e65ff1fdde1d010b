/* Asks what the owner's request calls for, in a model call that sees only untainted text.
 * Nothing that was read can reach it, so nothing that was read can widen its plan. */
#pragma once

#include "calls/pipeline.h"

/* On ENGINE_ANSWERED the text is the steps as JSON, [{"tool", "target", "why"}], with targets in
 * their normal form and unknown tools left out. */
EngineResult planner_ask(const Pipeline *pipeline);

/* The steps as a Markdown list, each with its risk. */
char *planner_describe(const Pipeline *pipeline, const char *steps);
