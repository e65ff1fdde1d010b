/* Every call of every engine passes here, in order: valid arguments, repeats, the rules, panic and
 * budgets, a question; then it is recorded and run. This folder alone calls any tool's run(). */
#pragma once

#include "engines/engine.h"
#include "store/calls.h"
#include "tools/toolbox.h"

typedef struct {
    ToolContext context;
    Turn *turn; /* The context's own, to keep its taint and plan current. */
    const Toolbox *toolbox;
    int64_t invocation_id;
    GStrv typed_urls;       /* In the sender's own words in this request. */
    GStrv received_links;   /* In the messages that the prompt shows. */
    GBytes *approved_image; /* From the call that pipeline_resume() ran; the store keeps none. */
    /* Returns the plan as JSON steps, or NULL when the planner is down. */
    char *(*make_plan)(void *data);
    bool is_planner_down; /* The invocation ends, and the turn must wait. */
    /* Optional: told of each call that is about to run. */
    void (*on_run)(const Call *call, void *data);
    void *data;
} Pipeline;

/* Ends the invocation after it has stored a question, or when the turn cannot go on. */
CallAnswer pipeline_call(Pipeline *pipeline, const char *name, const char *arguments);

/* At the start of a turn's process: marks what a dead one left running as interrupted, and runs
 * the calls that the owner has approved meanwhile. False when the turn cannot go on. */
bool pipeline_resume(Pipeline *pipeline);

/* A recorded call's outcome as the model is told it, within max_tokens. */
char *pipeline_outcome(const Call *call, size_t max_tokens);

/* Records that the turn's prompt holds text from this source, which may be NULL. */
void pipeline_taint(Pipeline *pipeline, const char *source);
