#include "poll/spare.h"

#include "base/clock.h"
#include "base/stream.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The child holds the lock too, so that no later run can begin beside it. */
static Process *start_process(const Run *run, GError **error)
{
    g_autofree char *program = process_own_program();
    g_auto(GStrv) env =
        g_environ_setenv(g_get_environ(), "CRONCLAW_HOME", run->settings->home, true);
    const char *on_terminal = isatty(STDOUT_FILENO) ? "--live" : "--quiet";
    const char *argv[] = {program, "turn", run->is_in_terminal ? on_terminal : NULL, NULL};
    g_auto(Fd) settings = file_in_memory(run->settings->text, strlen(run->settings->text), error);
    if (settings < 0)
        return NULL;
    return process_start(&(ProcessSpec){argv, (const char *const *)env,
                                        .fds = (int[]){run->lock, settings}, .fd_count = 2,
                                        .shares_output = true, .orphan_signal = SIGTERM},
                         error);
}

/* A failure shows when a process is needed, and cannot be started then either. */
void spare_prepare(Run *run)
{
    if (!run->spare)
        run->spare = start_process(run, NULL);
}

void spare_discard(Run *run)
{
    g_clear_pointer(&run->spare, process_free);
}

Process *spare_employ(Run *run, const char *job, int64_t id, GError **error)
{
    if (run->spare && process_wait(run->spare, 0))
        spare_discard(run);
    g_autoptr(Process) process =
        run->spare ? g_steal_pointer(&run->spare) : start_process(run, error);
    g_autofree char *line = g_strdup_printf("%s %" G_GINT64_FORMAT "\n", job, id);
    return process && stream_write(process->input, line, strlen(line), NEVER, error)
               ? g_steal_pointer(&process)
               : NULL;
}
