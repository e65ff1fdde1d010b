/* The part of `cronclaw init` that chooses the model and signs in to it. */
#pragma once

#include "cli/setup/interview.h"

/* engine and model come from flags, and may be NULL. */
void init_model(Interview *interview, const char *home, const char *engine, const char *model);
