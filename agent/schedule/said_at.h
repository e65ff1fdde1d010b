/* Words about time count from when they were sent: "tomorrow" may be read after midnight, or on a
 * laptop that slept. */
#pragma once

#include "store/turns.h"

/* When that message was sent; now for 0. */
int64_t said_at_message(Db *db, int64_t message_id);
/* When the newest message that the turn answers was sent; now for a job. */
int64_t said_at_turn(Db *db, const Turn *turn);
