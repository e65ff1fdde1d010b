/* One call on its way through the pipeline. */
#pragma once

#include "calls/pipeline.h"
#include "safety/policy.h"

#define ATTEMPT_MAX_SUMMARY_BYTES 200

typedef struct {
    Call *call;
    const Tool *tool;
    cJSON *arguments;
    Intent intent;
    bool is_repeat; /* An earlier invocation of the turn has had this effect already. */
    Verdict verdict;
    bool holds_no_links; /* Its result may echo the model. */
    bool is_named;       /* By the plan. */
    char *unusual;       /* Why it takes a code, as a sentence. */
    GBytes *image;
} Attempt;

/* For a call that the model has just made; nothing is stored yet. */
Attempt *attempt_new(const Pipeline *pipeline, const char *name, const char *arguments);
/* Takes the call, which may be NULL. */
Attempt *attempt_of(Call *call);
void attempt_free(Attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

/* Finds the tool, checks the arguments and learns what the call would do. */
bool attempt_inspect(const Pipeline *pipeline, Attempt *attempt, GError **error);
/* The same, with another value for the tool's target_parameter. It stays the same call. */
bool attempt_retarget(const Pipeline *pipeline, Attempt *attempt, const char *target,
                      GError **error);
/* All that the call would send something to, in normal form. */
GStrv attempt_addresses(const Attempt *attempt);

/* Stores and logs the call's new state; verdict is as for call_move(). */
void attempt_settle(const Pipeline *pipeline, Attempt *attempt, CallState state,
                    const char *verdict);
/* For a mistake that the model can mend. */
void attempt_reject(const Pipeline *pipeline, Attempt *attempt, const char *problem);
