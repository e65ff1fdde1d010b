/* How the steps of a plan, or a job's permissions, cover a call. */
#pragma once

#include "safety/intent.h"

/* The planner's two actions that are no tool. */
#define PLAN_DELETE_FILES "delete_files"
#define PLAN_AGREE "agree"
/* The target of a reminder that nobody else gets. */
#define PLAN_MYSELF "me"

typedef enum {
    COVER_NONE,
    COVER_AGREED, /* The owner said yes to something that the assistant offered. */
    COVER_ANY,    /* A step has the effect, with the target `*`. */
    COVER_NAMED,
} Cover;

typedef struct {
    const char *tool;
    Effect effect;
    const char *target;  /* In its normal form. NULL only in a job's permission. */
    const cJSON *things; /* The keys for which a target such as #12 stands; may be NULL. */
} Step;

typedef struct {
    const char *tool;
    const Intent *intent;
    const char *arguments; /* As JSON. */
} PlannedCall;

/* steps is an array of Step. */
Cover plan_cover(const GArray *steps, const PlannedCall *call);
Cover plan_cover_in_job(const GArray *permissions, const PlannedCall *call);

/* The planner's wording of the fact that a model worded like this, or NULL. `taken` lists the
 * wordings that the turn has saved already. */
const char *plan_wording(const GArray *steps, const char *tool, const char *text, GStrv taken);
