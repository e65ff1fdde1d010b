/* Reads the claude CLI's output events into steps, streamed text and a result. */
#pragma once

#include "engines/engine.h"

#define CLAUDE_SERVER "t" /* Short, because it is part of each tool's name in each request. */
#define CLAUDE_TOOL_PREFIX "mcp__" CLAUDE_SERVER "__"

typedef struct ClaudeEvents ClaudeEvents;

/* Borrows the request, whose on_step and on_text it calls. */
ClaudeEvents *claude_events_new(const EngineRequest *request);
void claude_events_free(ClaudeEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClaudeEvents, claude_events_free)

/* Takes one line. false means that the CLI must be stopped, and sets result. */
bool claude_events_take(ClaudeEvents *events, const char *line, EngineResult *result);

typedef enum {
    CLAUDE_CALL_EARLY, /* The CLI starts a call before the model's message has ended. */
    CLAUDE_CALL_WHOLE,
    CLAUDE_CALL_CUT,
} ClaudeCallState;

/* id may be NULL. Reports the call's step first, if that is still due. */
ClaudeCallState claude_events_admit_call(ClaudeEvents *events, const char *id);

/* At the API's list prices; 0 until the CLI has given its result. */
int64_t claude_events_cost_micros(const ClaudeEvents *events);
/* The outcome of a CLI that has exited. */
EngineResult claude_events_finish(ClaudeEvents *events, int status, const char *errors);
