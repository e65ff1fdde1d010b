/* The turn's plan: what the owner's own words allow a turn that has read other people's. */
#pragma once

#include "calls/attempt.h"

typedef struct {
    cJSON *json;
    GArray *steps; /* Of Step, which point into the JSON. */
} Mandate;

/* The plan as it stands, which may be none. With must_ask, the planner is asked unless its answer
 * is still good; NULL, and pipeline->is_planner_down, when it gives none. */
Mandate *mandate_get(Pipeline *pipeline, bool must_ask);
void mandate_free(Mandate *mandate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mandate, mandate_free)

/* The effect of a step's tool or action. */
Effect mandate_effect_of(const Toolbox *toolbox, const char *action);
/* Whether the plan names an allowed skill whose manifest has exactly this host. */
bool mandate_has_skill_host(const Pipeline *pipeline, const Mandate *mandate, const char *host);
/* Tells the model what it may do in place of a skipped call. */
char *mandate_suggest(const Mandate *mandate, const Attempt *attempt);

/* Names outside text that stands in every prompt of an owner's, or gives NULL. */
const char *mandate_background_taint(const ToolContext *context);
