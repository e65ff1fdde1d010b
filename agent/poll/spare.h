/* Starts the processes of turns and commands. Loading the program and opening the store take longer
 * than the rest of a reply, so a run that stays keeps one process waiting for its job. */
#pragma once

#include "base/process.h"
#include "poll/run.h"

#define SPARE_SETTINGS_FD 4 /* Where it finds the loop's version of .env. */

void spare_prepare(Run *run);
void spare_discard(Run *run);

/* The waiting process or a new one, which is given the job as a line on its standard input. */
Process *spare_employ(Run *run, const char *job, int64_t id, GError **error);
