/* The lock that a `poll` or `serve` holds on its home, for commands that need the home at rest. */
#pragma once

#include "base/file.h"
#include "base/settings.h"

#include <gio/gio.h>

/* As lock_take(). */
Fd run_lock_take(const Settings *settings, int64_t wait_ms, GError **error);
/* A loop calls this at least once a minute. */
void run_lock_show_life(const Settings *settings);
/* Kills a holder that has not moved for ten minutes, and returns the lock; else -1. */
Fd run_lock_take_from_stuck(const Settings *settings);

#define RUN_LOCK_STAY_FLAG "--stay"
/* Stops a holder that was started with that flag, and returns whether there was one. Cron starts
 * it again within a minute, while its line is there. */
bool run_lock_stop_staying(const Settings *settings);
/* Does nothing unless a loop holds the lock. */
void run_lock_signal_loop(const Settings *settings, int signal_number);

/* Whether a `serve` holds it, or is waiting to. */
bool run_lock_is_served(const Settings *settings);

/* Waits for a running `poll` to end, and returns the lock, or -1. Fails with ERROR_BUSY when
 * `serve` is running. on_wait, if set, is called once when there is something to wait for. */
Fd run_lock_await(const Settings *settings, void (*on_wait)(void), GCancellable *cancel,
                  GError **error);
