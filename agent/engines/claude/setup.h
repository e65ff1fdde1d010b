/* Where the claude CLI is, and the environment and input that it gets. */
#pragma once

#include "base/process.h"
#include "engines/engine.h"

typedef struct {
    char *program;
    GStrv env;
    char *scratch; /* Holds all that the CLI writes, and is removed with this. */
    Fd scratch_lock;
} ClaudeSetup;

ClaudeSetup *claude_setup_new(const Settings *settings, GError **error);
/* Call once the CLI has ended. */
void claude_setup_free(ClaudeSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClaudeSetup, claude_setup_free)

/* The name of the variable that authenticates the CLI, which then never sees a stored login.
 * NULL when it depends on that login. */
const char *claude_setup_credential(const Settings *settings);

/* A user message for its stdin. Takes content, which is a text or an array of blocks. */
char *claude_input_line(cJSON *content);
/* The flags that every invocation has, which turn the CLI's own features off. */
GStrvBuilder *claude_command_line(const ClaudeSetup *setup, const Model *model, int max_steps);
/* Borrows both. */
ProcessSpec claude_process(const ClaudeSetup *setup, GStrv argv);
