/* What the owner's own words allow a turn that has read other people's. */
#pragma once

#include "calls/pipeline.h"
#include "safety/policy.h"

#define LINK_MANDATE "a link, and the plan follows links"

/* Whether the URL stands whole in a received message or a fetched page, and the turn may still
 * follow one. */
bool mandate_may_follow_link(const Pipeline *pipeline, const char *url);
/* Whether the call asks for more of the page that the turn fetched last. */
bool mandate_reads_on(const Pipeline *pipeline, const Call *call, const char *url);

/* Names what makes this call need a mandate even in a clean turn, or gives NULL. */
const char *mandate_standing_taint(const ToolContext *context, const Intent *intent);

/* How the turn's plan covers the call. Asks the planner if its answer could matter. */
Cover mandate_cover(Pipeline *pipeline, const Tool *tool, const CallFacts *facts);
/* For the record; NULL when the call needs no mandate. */
const char *mandate_describe(const CallFacts *facts);
/* Tells the model which targets the plan has for the tool; NULL when it has none. */
char *mandate_suggest_targets(const Turn *turn, const Tool *tool, const Intent *intent);
