/* One go at a running turn, in a process of its own. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* Leaves the turn done, waiting for an answer, or pending a retry. With is_live it also shows its
 * progress on stdout. Fails only when the store does. */
bool turn_run(const Settings *settings, Db *db, int64_t turn_id, bool is_live, GError **error);
