/* Brings a change of .env into a run, whole and between two passes. */
#pragma once

#include "poll/loop.h"
#include "poll/run.h"

/* Applies the run's first settings, and makes the listener (base/wake.h) wake for a change. */
void reload_start(Run *run, const LoopSpec *spec, Fd wake_listener);
/* Returns whether run->settings changed. The owner is told once of a broken file. */
bool reload_tend(Run *run, const LoopSpec *spec);
