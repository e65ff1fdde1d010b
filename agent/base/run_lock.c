#include "base/run_lock.h"

#include "base/clock.h"
#include "base/lock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIMEOUT_MS (10 * MINUTE_MS)
#define STEP_MS 200
#define STUCK_MS (10 * MINUTE_MS)
#define STOP_MS (30 * SECOND_MS)
#define TAKEOVER_MS (10 * SECOND_MS)

/* The file says who holds it and when that one last moved, by a clock that stands still while the
 * machine sleeps. Only a loop goes on signing. */
static void sign(const Settings *settings, bool is_loop)
{
    g_autofree char *path = settings_state_path(settings, "run.lock");
    g_auto(Fd) fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        dprintf(fd, "%10d %20" PRId64 " %d\n", getpid(), clock_deadline(0), is_loop);
}

void run_lock_show_life(const Settings *settings)
{
    sign(settings, true);
}

Fd run_lock_take(const Settings *settings, int64_t wait_ms, GError **error)
{
    Fd lock = lock_in_state(settings, "run.lock", wait_ms, error);
    if (lock >= 0)
        sign(settings, false);
    return lock;
}

/* A process id alone may since have passed to another program. */
static bool has_open(int pid, const char *path)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    struct stat wanted, found;
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (stat(file, &found) == 0 && stat(path, &wanted) == 0 && found.st_ino == wanted.st_ino &&
            found.st_dev == wanted.st_dev)
            return true;
    }
    return false;
}

static bool is_stopped(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tT");
}

typedef struct {
    int pid; /* 0 when nobody holds the lock. */
    int64_t moved_at;
    bool is_loop;
} Holder;

static Holder find_holder(const Settings *settings)
{
    g_autofree char *path = settings_state_path(settings, "run.lock"), *signature = NULL;
    if (!g_file_get_contents(path, &signature, NULL, NULL))
        return (Holder){0};
    char *rest = signature;
    Holder holder = {(int)g_ascii_strtoll(rest, &rest, 10)};
    holder.moved_at = g_ascii_strtoll(rest, &rest, 10);
    holder.is_loop = g_ascii_strtoll(rest, NULL, 10);
    return holder.pid > 0 && has_open(holder.pid, path) ? holder : (Holder){0};
}

void run_lock_signal_loop(const Settings *settings, int signal_number)
{
    Holder holder = find_holder(settings);
    if (holder.is_loop)
        kill(holder.pid, signal_number);
}

Fd run_lock_take_from_stuck(const Settings *settings)
{
    Holder holder = find_holder(settings);
    if (!holder.pid || clock_deadline(0) - holder.moved_at < STUCK_MS ||
        !(holder.is_loop || is_stopped(holder.pid)))
        return -1;
    kill(holder.pid, SIGKILL);
    return run_lock_take(settings, TAKEOVER_MS, NULL);
}

bool run_lock_stop_staying(const Settings *settings)
{
    int pid = find_holder(settings).pid;
    g_autofree char *command_path = g_strdup_printf("/proc/%d/cmdline", pid), *command = NULL;
    size_t length = 0;
    if (!pid || !g_file_get_contents(command_path, &command, &length, NULL) ||
        !memmem(command, length, RUN_LOCK_STAY_FLAG, sizeof RUN_LOCK_STAY_FLAG))
        return false;
    kill(pid, SIGTERM);
    for (int64_t deadline = clock_deadline(STOP_MS);
         run_lock_is_served(settings) && clock_left_ms(deadline);)
        g_usleep(STEP_MS * 100);
    return true;
}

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
    int64_t deadline = clock_deadline(TIMEOUT_MS);
    for (int64_t wait_ms = 0;; wait_ms = STEP_MS) {
        g_autoptr(GError) problem = NULL;
        Fd lock = run_lock_take(settings, wait_ms, &problem);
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
