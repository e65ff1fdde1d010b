/* Tells a monitor that the agent is alive, by fetching HEALTHCHECK_URL. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* Does nothing when the setting is empty, or a part is in urgent trouble. A failure is only logged.
 */
void healthcheck_ping(Db *db, const Settings *settings);
/* The same without waiting. */
void healthcheck_ping_in_background(Db *db, const Settings *settings);
