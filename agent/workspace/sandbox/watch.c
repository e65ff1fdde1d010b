#include "workspace/sandbox/watch.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/stream.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INTERVAL_MS 5
#define INTERVALS_PER_COUNT 10 /* Of the processes and their memory. */
#define MAX_STATUS_BYTES 4096
#define DYING_MS (5 * SECOND_MS)

struct SandboxWatch {
    Fd status[2];
    GThread *thread;
    DiskGuard *disk;
    char *root; /* The sandbox's, as we reach it. */
    Fd init;    /* A pidfd of its first process, with which all the others die. */
    bool has_exited;
    char *stopped;
};

static uint64_t bytes_stored_in(const char *root, const char *folder)
{
    g_autofree char *path = g_build_filename(root, folder, NULL);
    struct statvfs usage;
    return statvfs(path, &usage) == 0 ? (usage.f_blocks - usage.f_bfree) * usage.f_frsize : 0;
}

/* Resident pages, less those of files and libraries. */
static uint64_t bytes_used_by(const char *processes, const char *pid)
{
    g_autofree char *path = g_build_filename(processes, pid, "statm", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    char *at = text;
    uint64_t pages[3];
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        pages[i] = g_ascii_strtoull(at, &at, 10);
    return (pages[1] - MIN(pages[1], pages[2])) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static char *broken_limit(const char *root)
{
    g_autofree char *processes = g_build_filename(root, "proc", NULL);
    struct stat theirs, ours;
    /* Until bubblewrap has changed its root, this is our own /proc. */
    if (stat(processes, &theirs) != 0 || stat("/proc", &ours) != 0 || theirs.st_dev == ours.st_dev)
        return NULL;
    g_autoptr(GDir) folder = g_dir_open(processes, 0, NULL);
    uint64_t bytes = bytes_stored_in(root, "tmp") + bytes_stored_in(root, "dev");
    int count = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (!g_ascii_isdigit(*name))
            continue;
        if (++count > SANDBOX_MAX_PROCESSES)
            return g_strdup_printf("it started more than %d processes", SANDBOX_MAX_PROCESSES);
        bytes += bytes_used_by(processes, name);
    }
    return bytes >> 20 > SANDBOX_MAX_MEMORY_MIB
               ? g_strdup_printf("it used more than %d MiB of memory", SANDBOX_MAX_MEMORY_MIB)
               : NULL;
}

static void kill_sandbox(const SandboxWatch *watch)
{
    syscall(SYS_pidfd_send_signal, watch->init, SIGKILL, NULL, 0);
}

static void take_status(SandboxWatch *watch, const char *line)
{
    g_autoptr(cJSON) status = json_parse(line, -1, NULL);
    int pid = (int)json_int(status, "child-pid");
    if (pid && !watch->root) {
        watch->root = g_strdup_printf("/proc/%d/root", pid);
        watch->init = (Fd)syscall(SYS_pidfd_open, pid, 0);
    }
    watch->has_exited |= json_get(status, "exit-code") != NULL;
}

static void look(SandboxWatch *watch, bool counts)
{
    watch->stopped = watch->disk ? disk_guard_check(watch->disk, false) : NULL;
    if (!watch->stopped && counts)
        watch->stopped = broken_limit(watch->root);
    if (watch->stopped)
        kill_sandbox(watch);
}

static void *keep_watch(void *data)
{
    SandboxWatch *watch = data;
    g_autoptr(Stream) statuses = stream_new(watch->status[0], '\n', MAX_STATUS_BYTES);
    for (guint round = 1;; round++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *line = stream_read(statuses, clock_deadline(INTERVAL_MS), &error);
        if (line)
            take_status(watch, line);
        else if (!error_is(error, ERROR_TIMEOUT))
            return NULL;
        else if (watch->root && !watch->stopped)
            look(watch, round % INTERVALS_PER_COUNT == 0);
    }
}

SandboxWatch *sandbox_watch_start(DiskGuard *disk, GError **error)
{
    g_autofree SandboxWatch *watch = g_new0(SandboxWatch, 1);
    if (pipe2(watch->status, O_CLOEXEC | O_NONBLOCK) != 0) {
        fail_errno(error, "cannot watch the sandbox");
        return NULL;
    }
    watch->init = -1;
    watch->disk = disk;
    watch->thread = g_thread_new("sandbox", keep_watch, watch);
    return g_steal_pointer(&watch);
}

Fd sandbox_watch_status_fd(const SandboxWatch *watch)
{
    return watch->status[1];
}

char *sandbox_watch_end(SandboxWatch *watch, bool *has_exited)
{
    fd_close(&watch->status[1]);
    g_thread_join(watch->thread);
    if (watch->init >= 0) {
        kill_sandbox(watch);
        stream_wait(watch->init, POLLIN, clock_deadline(DYING_MS));
    }
    char *stopped = watch->stopped;
    if (!stopped && watch->disk)
        stopped = disk_guard_check(watch->disk, true);
    *has_exited = watch->has_exited;
    fd_close(&watch->status[0]);
    fd_close(&watch->init);
    g_free(watch->root);
    g_free(watch);
    return stopped;
}
