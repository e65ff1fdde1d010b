/* Child processes. Each leads its own process group, so that ending it ends its descendants. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *const *argv; /* argv[0] is looked up on our PATH unless it has a slash. */
    const char *const *env;  /* The child's whole environment; NULL inherits ours. */
    const char *folder;      /* NULL stays in ours. */
    const int *fds;          /* Become the child's descriptors 3, 4 and so on. */
    size_t fd_count;
    bool shares_output; /* Keeps our stdout and stderr in place of pipes. */
    bool merges_errors; /* Sends stderr into the stdout pipe. */
    /* What the child gets when the thread that started it ends. 0 means SIGKILL. */
    int orphan_signal;
    void (*before_exec)(void); /* Runs in the child: only async-signal-safe calls. */
} ProcessSpec;

#define PROCESS_OUTLIVES_US (-1) /* As orphan_signal. */

typedef struct {
    GPid pid;
    Fd input, output, errors; /* Non-blocking pipes, or -1. */
    Fd exited;                /* Readable once the child has ended. */
    bool has_ended;
    int status; /* Then its exit code, or 128 plus the signal that ended it. */
} Process;

Process *process_start(const ProcessSpec *spec, GError **error);
/* Whether the child ended by the deadline. What is left of its group is killed then. */
bool process_wait(Process *process, int64_t deadline);
/* Takes what has arrived on its stderr, of which tail keeps the last few KiB. */
void process_read_errors(Process *process, GString *tail);
/* Signals the whole group. */
void process_signal(const Process *process, int signal_number);
/* Kills the group if the child still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

typedef struct {
    GString *output, *errors; /* Raw bytes, each cut at the limit. */
    int status;
    bool timed_out, overflowed; /* Either one kills the group. */
} ProcessResult;

void process_result_free(ProcessResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessResult, process_result_free)

/* Runs a child to its end with input (or NULL) on stdin. NULL only when it cannot start. */
ProcessResult *process_run(const ProcessSpec *spec, GBytes *input, int64_t timeout_ms,
                           size_t max_output_bytes, GError **error);
/* The same for a child that must succeed: returns its stdout, with a NUL after the last byte, or
 * an error that quotes its stderr. */
GBytes *process_output(const ProcessSpec *spec, GBytes *input, int64_t timeout_ms,
                       size_t max_output_bytes, GError **error);

/* Makes SIGTERM and SIGINT kill every child's group and end this process at once. */
void process_exit_with_children_on_signal(void);

/* A path that starts this very program, even after an upgrade has replaced its file. */
char *process_own_program(void);
