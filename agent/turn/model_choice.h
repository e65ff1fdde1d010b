/* Which model answers: that of the settings or of /model, or FALLBACK_MODEL while it is down. */
#pragma once

#include "engines/engine.h"
#include "store/db.h"

/* Each comes with the traits that are known of it, and asks no server. */
Model model_preferred(Db *db, const Settings *settings);
Model model_in_use(Db *db, const Settings *settings);
/* NULL goes back to the settings. The choice lapses when they name another model. */
void model_choose(Db *db, const Settings *settings, const char *name);

/* Asks the server of the model in use for its traits, unless it has told them lately. */
void model_refresh(Db *db, const Settings *settings);

/* Keeps what an invocation showed of its model, and changes models if that calls for it. Returns
 * whether a failed request is worth making again at once, for the model that is now in use. */
bool model_learn(Db *db, const Settings *settings, const Model *model, EngineResult *result);

/* Why FALLBACK_MODEL is in use, or NULL. */
char *model_fallback_cause(Db *db, const Settings *settings);
