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
/* Call inside a transaction. When the clock has gone back, stored deadlines follow it. */
void leaps_record(Db *db, int64_t now);
/* What the clock showed before it returned into a leap; 0 if it has not, or once the leap is taken
 * back. Either time may be the wrong one, so that waits for a service to tell the time. */
int64_t leaps_returned_from(Db *db);
void leaps_take_back(Db *db, int64_t now);

/* How far the service's clock was ahead of ours when the channel was last polled. */
int64_t leaps_lead(Db *db, const char *channel);
void leaps_record_lead(Db *db, const char *channel, int64_t lead_ms);

/* Now, less the long leaps that ended within patience_ms. */
int64_t leaps_steady_time(Db *db, int64_t now, int64_t patience_ms);
