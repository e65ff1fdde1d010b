/* Runs a program inside bubblewrap. There is no way to run one without it. */
#pragma once

#include "base/process.h"
#include "base/settings.h"
#include "net/gate.h"
#include "workspace/sandbox/overlay.h"

#define SANDBOX_PROXY GATE_URL

typedef struct {
    const char *const *argv;
    GBytes *input; /* May be NULL. */
    size_t max_output_bytes;
    GStrv read_only; /* Pairs of a folder or file and the path at which it appears. May be NULL. */
    const GateRules *gate; /* Its only network, through SANDBOX_PROXY. NULL is offline. */
    GStrv variables;       /* "NAME=value", added to its environment. May be NULL. */
    bool has_own_sandbox;  /* Chromium needs system calls that our filter denies. */
    /* Set by stage_run(). The job then sees the workspace and SHELL_READ_PATHS. */
    const char *stage;
    Overlay overlay;
} SandboxJob;

typedef struct {
    ProcessResult *process; /* Both streams are in its output, unless the job has input. */
    char *stopped;          /* The limit that ended it, such as "it ran for 60 s"; else NULL. */
    char *refusals;         /* What the gate did not let through and why, one a line; or NULL. */
} SandboxResult;

void sandbox_result_clear(SandboxResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SandboxResult, sandbox_result_clear)

/* Returns once no process of the job is left. False means that the program never started. */
bool sandbox_run(const Settings *settings, const SandboxJob *job, SandboxResult *result,
                 GError **error);
