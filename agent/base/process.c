#include "base/process.h"

#include "base/clock.h"
#include "base/stream.h"
#include "base/text.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNALLED_STATUS 128
#define KEPT_ERROR_BYTES 8192

/* Read by the signal handler, which can take no lock. */
static int live_groups[256];

static void swap_live_group(int from, int to)
{
    for (size_t i = 0; i < G_N_ELEMENTS(live_groups); i++)
        if (g_atomic_int_compare_and_exchange(&live_groups[i], from, to))
            return;
}

static void kill_groups_and_exit(int signal_number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(live_groups); i++)
        if (live_groups[i] > 0)
            kill(-live_groups[i], SIGKILL);
    _exit(SIGNALLED_STATUS + signal_number);
}

void process_exit_with_children_on_signal(void)
{
    struct sigaction action = {.sa_handler = kill_groups_and_exit};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}

typedef struct {
    const ProcessSpec *spec;
    pid_t parent;
} Birth;

static void set_up_child(void *data)
{
    const Birth *birth = data;
    const ProcessSpec *spec = birth->spec;
    setsid();
    if (spec->merges_errors)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    if (spec->orphan_signal != PROCESS_OUTLIVES_US) {
        prctl(PR_SET_PDEATHSIG, spec->orphan_signal ? spec->orphan_signal : SIGKILL);
        if (getppid() != birth->parent)
            _exit(1);
    }
    if (spec->before_exec)
        spec->before_exec();
}

Process *process_start(const ProcessSpec *spec, GError **error)
{
    g_autofree int *targets = g_new(int, spec->fd_count);
    for (size_t i = 0; i < spec->fd_count; i++)
        targets[i] = 3 + (int)i;

    Process child = {.input = -1, .output = -1, .errors = -1};
    Birth birth = {spec, getpid()};
    bool pipes_errors = !spec->shares_output && !spec->merges_errors;
    if (!g_spawn_async_with_pipes_and_fds(
            spec->folder, spec->argv, spec->env,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, set_up_child,
            &birth, -1, -1, -1, spec->fds, targets, spec->fd_count, &child.pid, &child.input,
            spec->shares_output ? NULL : &child.output, pipes_errors ? &child.errors : NULL, error))
        return NULL;

    swap_live_group(0, child.pid);
    const int pipes[] = {child.input, child.output, child.errors};
    for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++)
        if (pipes[i] >= 0)
            g_unix_set_fd_nonblocking(pipes[i], true, NULL);
    child.exited = (int)syscall(SYS_pidfd_open, child.pid, 0);
    Process *process = g_memdup2(&child, sizeof child);
    if (process->exited < 0) {
        fail_errno(error, "cannot watch %s (Linux 5.6 or later is needed)", spec->argv[0]);
        g_clear_pointer(&process, process_free);
    }
    return process;
}

void process_signal(const Process *process, int signal_number)
{
    if (!process->has_ended)
        kill(-process->pid, signal_number);
}

/* Killing comes first: once reaped, the group's number may belong to someone else. */
static void kill_and_reap(Process *process)
{
    if (process->has_ended)
        return;
    process_signal(process, SIGKILL);
    swap_live_group(process->pid, 0);
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    process->has_ended = true;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED_STATUS + WTERMSIG(status);
}

bool process_wait(Process *process, int64_t deadline)
{
    if (stream_wait(process->exited, POLLIN, deadline))
        kill_and_reap(process);
    return process->has_ended;
}

void process_free(Process *process)
{
    kill_and_reap(process);
    fd_close(&process->input);
    fd_close(&process->output);
    fd_close(&process->errors);
    fd_close(&process->exited);
    g_free(process);
}

void process_result_free(ProcessResult *result)
{
    g_string_free(result->output, true);
    g_string_free(result->errors, true);
    g_free(result);
}

/* Takes what has arrived; false when it passes the limit. */
static bool drain(Fd *pipe, GString *into, size_t max_bytes)
{
    while (*pipe >= 0 && into->len <= max_bytes) {
        char bytes[65536];
        ssize_t count = read(*pipe, bytes, sizeof bytes);
        if (count > 0)
            g_string_append_len(into, bytes, count);
        else if (count < 0 && errno == EAGAIN)
            break;
        else
            fd_close(pipe);
    }
    bool fits = into->len <= max_bytes;
    g_string_truncate(into, max_bytes);
    return fits;
}

void process_read_errors(Process *process, GString *tail)
{
    drain(&process->errors, tail, 16 * KEPT_ERROR_BYTES);
    g_string_erase(tail, 0, (gssize)(tail->len - MIN(tail->len, KEPT_ERROR_BYTES)));
}

static void feed(Fd *pipe, GBytes *input, size_t *fed)
{
    size_t size = input ? g_bytes_get_size(input) : 0;
    if (*pipe >= 0 && *fed < size) {
        ssize_t count =
            write(*pipe, (const char *)g_bytes_get_data(input, NULL) + *fed, size - *fed);
        if (count >= 0)
            *fed += (size_t)count;
        else if (errno != EAGAIN)
            *fed = size;
    }
    if (*fed == size)
        fd_close(pipe);
}

ProcessResult *process_run(const ProcessSpec *spec, GBytes *input, int64_t timeout_ms,
                           size_t max_output_bytes, GError **error)
{
    g_autoptr(Process) child = process_start(spec, error);
    if (!child)
        return NULL;
    ProcessResult *result = g_new(ProcessResult, 1);
    *result = (ProcessResult){g_string_new(NULL), g_string_new(NULL)};
    int64_t deadline = clock_deadline(timeout_ms);
    size_t fed = 0;
    while (!child->has_ended && !result->timed_out && !result->overflowed) {
        feed(&child->input, input, &fed);
        struct pollfd watched[] = {{child->exited, POLLIN},
                                   {child->input, POLLOUT},
                                   {child->output, POLLIN},
                                   {child->errors, POLLIN}};
        poll(watched, G_N_ELEMENTS(watched), clock_left_ms(deadline));
        result->timed_out = !process_wait(child, 0) && clock_left_ms(deadline) == 0;
        result->overflowed = !drain(&child->output, result->output, max_output_bytes) ||
                             !drain(&child->errors, result->errors, max_output_bytes);
    }
    kill_and_reap(child);
    result->status = child->status;
    return result;
}

GBytes *process_output(const ProcessSpec *spec, GBytes *input, int64_t timeout_ms,
                       size_t max_output_bytes, GError **error)
{
    g_autoptr(ProcessResult) result = process_run(spec, input, timeout_ms, max_output_bytes, error);
    if (!result)
        return NULL;
    g_autofree char *name = g_path_get_basename(spec->argv[0]);
    g_autofree char *said = text_one_line(result->errors->str, 400);
    if (result->timed_out)
        fail_as(error, ERROR_TIMEOUT, "%s took more than %d s", name,
                (int)(timeout_ms / SECOND_MS));
    else if (result->overflowed)
        fail_as(error, ERROR_TOO_BIG, "%s printed more than %zu bytes", name, max_output_bytes);
    else if (result->status != 0)
        fail(error, "%s ended with status %d%s%s", name, result->status, *said ? ": " : "", said);
    else
        return g_bytes_new_take(g_memdup2(result->output->str, result->output->len + 1),
                                result->output->len);
    return NULL;
}

char *process_own_program(void)
{
    return g_strdup_printf("/proc/%d/exe", getpid());
}
