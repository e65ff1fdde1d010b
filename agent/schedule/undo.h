/* The schedule's part of /undo. */
#pragma once

#include "base/settings.h"
#include "store/checkpoints.h"

/* As Tool.undo, for the reminders and jobs that a turn set, changed or cancelled. */
bool schedule_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                        GString *report);
