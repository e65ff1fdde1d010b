/* A retried or continued turn repeats no effect, and what the owner turned down stays refused. */
#pragma once

#include "calls/attempt.h"

/* The earlier call of the turn whose outcome stands for this one too, or NULL. Marks the attempt
 * if it repeats an effect that may by now mean something else. */
const Call *repeats_find(const Pipeline *pipeline, const GPtrArray *earlier, Attempt *attempt,
                         bool is_valid);
