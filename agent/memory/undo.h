/* The part of /undo that concerns memory. */
#pragma once

#include "base/settings.h"
#include "store/checkpoints.h"

/* Tool.undo for the facts that a turn saved, forgot or proposed. */
bool memory_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                      GString *report);
