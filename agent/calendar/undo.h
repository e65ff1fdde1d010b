/* The calendar's part of /undo and /redo. It adds a Markdown list line for each event, leaves
 * alone one that has changed since, and is safe to repeat. False when a retry could do more. */
#pragma once

#include "base/settings.h"
#include "store/checkpoints.h"

bool calendar_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                        GString *report);
