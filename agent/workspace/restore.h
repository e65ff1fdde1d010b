/* Takes back what a turn changed in the workspace, or puts it back again. */
#pragma once

#include "base/settings.h"
#include "store/checkpoints.h"

/* Adds Markdown list items to report: what went back, and what was left alone and why. A path that
 * was left can be tried again. Safe to repeat after a kill. Call outside a transaction. */
bool restore_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                  GString *report, GError **error);
