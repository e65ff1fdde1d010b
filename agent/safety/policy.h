/* Who may cause which effect. The table in policy.c is the whole of the rule. */
#pragma once

#include "safety/plan.h"

/* The choice among links can carry a few bits out, so there are only so many choices. */
#define POLICY_MAX_LINKS 10

typedef enum {
    AUDIENCE_OWNER,
    AUDIENCE_JOB, /* Its plan is the permissions that the owner approved. */
    AUDIENCE_GUEST,
} Audience;

/* AUTO_APPROVE. */
typedef enum {
    UNASKED_UNDOABLE,
    UNASKED_LOW,
    UNASKED_MEDIUM,
} Unasked;

typedef struct {
    const Intent *intent;
    Audience audience;
    Unasked unasked;
    bool is_tainted;
    Cover cover;

    bool is_typed;      /* The sender typed this URL or command. */
    bool is_link;       /* The URL stands whole in what someone else wrote. */
    bool is_skill_host; /* It reaches only the hosts of a skill that the plan names. */
    int links_opened;   /* By this turn so far, without the plan naming them. */
    bool has_used_agreement;
    bool has_new_address;
    bool has_unplanned_permission;
    bool is_outside_skill; /* An active skill's manifest does not allow it. */
    bool is_repeat;        /* The turn had this effect before it was taken up again. */
    bool is_always;        /* The owner said "always" to this tool and destination. */
    bool is_in_approved_plan;
} CallFacts;

/* From the mildest to the strictest. */
typedef enum {
    VERDICT_RUN,
    VERDICT_ASK,
    VERDICT_CONFIRM, /* It takes a code. */
    VERDICT_OFFER,   /* Left out, with a code for having it done after all. */
    VERDICT_SKIP,
    VERDICT_BLOCKED,
} Verdict;

Verdict policy_decide(const CallFacts *facts);

/* Whether a plan could change the verdict, so that the planner is worth a model call. */
bool policy_needs_plan(const CallFacts *facts);
/* Whether "always" would answer this question the next time. */
bool policy_offers_always(const CallFacts *facts);
