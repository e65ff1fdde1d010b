/* Notices that the clock has jumped, and mends what a wrong one left behind: see store/leaps.h. */
#pragma once

#include "poll/run.h"

/* Call at the start of each pass, before anything is judged by run->now. Returns whether the
 * clock has jumped since the pass before, as it also does in a suspend. */
bool clock_watch_tend(Run *run);
