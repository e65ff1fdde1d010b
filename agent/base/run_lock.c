#include "base/run_lock.h"

#include "base/clock.h"
#include "base/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#define TIMEOUT_MS (10 * MINUTE_MS)
#define STEP_MS 200

bool run_lock_is_served(const Settings *settings)
{
    g_autofree char *path = settings_state_path(settings, "serve.lock");
    /* Shared, so that two who look at once do not take each other for `serve`. */
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
}

Fd run_lock_await(const Settings *settings, void (*on_wait)(void), GCancellable *cancel,
                  GError **error)
{
    g_autofree char *path = settings_state_path(settings, "run.lock");
    int64_t deadline = clock_deadline(TIMEOUT_MS);
    for (int64_t wait_ms = 0;; wait_ms = STEP_MS) {
        g_autoptr(GError) problem = NULL;
        Fd lock = lock_take(path, wait_ms, &problem);
        if (lock >= 0)
            return lock;
        if (!error_is(problem, ERROR_BUSY) || clock_left_ms(deadline) == 0)
            fail(error, "%s", problem->message);
        else if (run_lock_is_served(settings))
            fail_as(error, ERROR_BUSY, "`cronclaw serve` has the browser; stop it first");
        else if (g_cancellable_is_cancelled(cancel))
            fail_as(error, ERROR_CANCELLED, "stopped");
        else {
            if (wait_ms == 0 && on_wait)
                on_wait();
            continue;
        }
        return -1;
    }
}
