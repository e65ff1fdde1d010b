/* Removes what has expired or outlived RETENTION_DAYS, on a thread beside the loop. */
#pragma once

#include "poll/run.h"

typedef struct Tidier Tidier;

Tidier *tidier_new(Run *run);
/* For every pass. The heavier part starts once a day, when nothing else is going on. */
void tidier_tend(Tidier *tidier);
/* Does what the last pass left, and frees it. Call once the channels are closed. */
void tidier_finish(Tidier *tidier);
