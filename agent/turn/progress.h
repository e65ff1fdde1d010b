/* Tells a chat that has been waiting what its turn is doing. */
#pragma once

#include "base/clock.h"
#include "store/chats.h"
#include "store/turns.h"

#define PROGRESS_FIRST_MS (30 * SECOND_MS)
#define PROGRESS_AGAIN_MS (5 * MINUTE_MS)

/* false when there is nothing to tell: nobody waits, or it has only been thinking so far, which
 * the sign of typing shows. */
bool progress_tell(Db *db, const Settings *settings, int64_t turn_id);
