/* The part of `cronclaw init` that chooses the model and signs in to it. */
#pragma once

#include "base/settings.h"
#include "cli/setup/interview.h"

/* engine and model come from flags, and may be NULL. */
void init_model(Interview *interview, const char *home, const char *engine, const char *model);
/* Names the saved model and offers a trial, which is the default only for someone at a terminal. */
void init_try_model(Interview *interview, const Settings *settings, bool is_attended);
