#include "base/lock.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define RETRY_INTERVAL_US 10000

Fd lock_take(const char *path, int64_t wait_ms, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    int64_t deadline = clock_deadline(wait_ms);
    while (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) {
            fail_errno(error, "cannot lock %s", path);
            return -1;
        }
        if (clock_left_ms(deadline) == 0) {
            fail_as(error, ERROR_BUSY, "another cronclaw process holds %s", path);
            return -1;
        }
        g_usleep(RETRY_INTERVAL_US);
    }
    return g_steal_fd(&fd);
}

Fd lock_in_state(const Settings *settings, const char *name, int64_t wait_ms, GError **error)
{
    g_autofree char *path = settings_state_path(settings, name);
    return lock_take(path, wait_ms, error);
}
