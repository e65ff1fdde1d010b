/* Words and classes for the ways in which an engine fails. */
#pragma once

#include "base/clock.h"
#include "engines/engine.h"

/* Told to the model in place of the result of a call that may be incomplete. */
#define CALL_WAS_CUT "The call was cut off at the length limit and did not run. Make it shorter."

/* However long a server asks for, it is asked again after this. */
#define MAX_WAIT_MS (7 * DAY_MS)

/* A failure, as one redacted line. */
EngineResult outcome_of(EngineOutcome outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);
EngineResult outcome_out_of_steps(int max_steps);

/* 0 for anything but a likely price. */
int64_t dollars_as_micros(const cJSON *dollars);

/* The class of an HTTP error from a model's API. message may be NULL. */
EngineOutcome outcome_for_status(int64_t status, const char *message);
bool outcome_blames_key(int64_t status, const char *message);
