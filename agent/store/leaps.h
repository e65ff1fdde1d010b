/* The course of the clock. A leap ahead looks just like downtime, so it is acted on where waiting
 * would lose a reminder, doubted where acting would delete something, and taken back when the clock
 * returns into it. */
#pragma once

#include "base/clock.h"
#include "store/db.h"

/* How long the clock must stay after a leap before things are deleted by it. */
#define LEAP_PATIENCE_MS (3 * DAY_MS)
/* The same for what should end promptly: a question, or a message that was sent to disappear. */
#define LEAP_SHORT_PATIENCE_MS HOUR_MS

/* Whether leaps_record() has anything to store, which is about every ten minutes. */
bool leaps_need_recording(Db *db, int64_t now);
/* Call inside a transaction. When the clock has gone back, stored deadlines follow it. Returns by
 * how much it had been ahead if it has returned into a leap, and else 0. */
int64_t leaps_record(Db *db, int64_t now);

/* Now, less the long leaps that ended within patience_ms. */
int64_t leaps_steady_time(Db *db, int64_t now, int64_t patience_ms);
