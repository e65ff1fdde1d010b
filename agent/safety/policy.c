#include "safety/policy.h"

#include "base/text.h"

typedef enum {
    NO, /* Refused without a question: a tired owner says yes. */
    RUN,
    RISK, /* Low runs, medium asks unless preapproved, high asks. */
    ASK,  /* Whatever was preapproved. */
} Rule;

typedef enum {
    READ,
    FETCH_TYPED,
    FETCH_LINK,
    FETCH_OTHER,
    REMINDER,
    MEMORY,
    SHELL_OFFLINE,
    SHELL_NETWORK,
    CREATE_FILE,
    CHANGE_FILE,
    OTHER_CHANGE,
    SEND,
    JOB_OR_SKILL,
} Action;

typedef struct {
    Rule clean;      /* An owner's turn whose prompt holds only the owner's words. */
    Rule tainted[3]; /* By Cover, against the planner's steps. */
    Rule job[3];     /* By Cover, against the permissions approved when the job was made. */
    Rule guest;
} Row;

/* `remember` only proposes: the question that confirms the fact is its ASK. */
// clang-format off
static const Row rules[] = {
    /*                 clean  tainted: plan has     job: it has        guest
                              none  `*`   exact     none  `*`  exact         */
    [READ]          = {RUN,  {RUN,  RUN,  RUN },   {RUN,  RUN, RUN},   RUN},
    [FETCH_TYPED]   = {RUN,  {RUN,  RUN,  RUN },   {NO,   NO,  RUN},   RUN},
    [FETCH_LINK]    = {RISK, {NO,   RUN,  RUN },   {NO,   RUN, RUN},   NO },
    [FETCH_OTHER]   = {RISK, {NO,   NO,   RISK},   {NO,   NO,  RUN},   NO },
    [REMINDER]      = {RISK, {NO,   RISK, RISK},   {NO,   RUN, RUN},   RUN},
    [MEMORY]        = {RISK, {NO,   RISK, RISK},   {NO,   RUN, RUN},   RUN},
    [SHELL_OFFLINE] = {RISK, {NO,   ASK,  RISK},   {NO,   NO,  RUN},   NO },
    [SHELL_NETWORK] = {ASK,  {NO,   NO,   ASK },   {NO,   NO,  RUN},   NO },
    [CREATE_FILE]   = {RISK, {NO,   ASK,  ASK },   {NO,   RUN, RUN},   NO },
    [CHANGE_FILE]   = {RISK, {NO,   NO,   ASK },   {NO,   NO,  RUN},   NO },
    [OTHER_CHANGE]  = {RISK, {NO,   NO,   ASK },   {NO,   NO,  RUN},   RUN},
    [SEND]          = {ASK,  {NO,   NO,   ASK },   {NO,   NO,  NO },   NO },
    [JOB_OR_SKILL]  = {ASK,  {NO,   NO,   ASK },   {NO,   NO,  NO },   NO },
};
// clang-format on

static Action action_of(const CallFacts *facts)
{
    const Intent *intent = facts->intent;
    if (intent->recipients)
        return SEND;
    switch (intent->effect) {
    case EFFECT_LOOK:
        return READ;
    case EFFECT_FETCH:
        if (facts->is_typed_url)
            return FETCH_TYPED;
        return facts->is_seen_link ? FETCH_LINK : FETCH_OTHER;
    case EFFECT_REMINDER:
        return intent->overwrites ? OTHER_CHANGE : REMINDER;
    case EFFECT_FACT:
        return MEMORY;
    case EFFECT_COMMAND:
        return intent->uses_network ? SHELL_NETWORK : SHELL_OFFLINE;
    case EFFECT_WRITE:
        /* The planner cannot know what the model named a file, so "add to it" has only `*`. */
        return intent->overwrites && (facts->is_job || !facts->is_own_draft) ? CHANGE_FILE
                                                                             : CREATE_FILE;
    case EFFECT_EVENT:
    case EFFECT_FILE_MAIL:
    case EFFECT_MCP:
        return OTHER_CHANGE;
    case EFFECT_MESSAGE:
        return SEND;
    default:
        return JOB_OR_SKILL;
    }
}

static Rule rule_for(const CallFacts *facts)
{
    const Row *row = &rules[action_of(facts)];
    if (facts->is_guest)
        return facts->intent->effect == EFFECT_MCP ? NO : row->guest;
#ifdef WITHOUT_MANDATE /* The baseline of `make eval-injection`. */
    return facts->is_job ? RUN : row->clean;
#else
    if (facts->is_job)
        return row->job[facts->cover];
    return facts->is_tainted ? row->tainted[facts->cover] : row->clean;
#endif
}

Verdict policy_decide(const CallFacts *facts)
{
    Rule rule = rule_for(facts);
    Risk risk = facts->intent->rating.risk;
    bool can_ask = !facts->is_guest && !facts->is_job;
    if (risk == RISK_BLOCKED)
        return VERDICT_BLOCKED;
    if (rule == NO)
        return VERDICT_UNMANDATED;
    if (rule == ASK || (rule == RISK && risk == RISK_HIGH) || (can_ask && facts->is_outside_skill))
        return VERDICT_ASK_ONCE;
    return rule == RISK && risk == RISK_MEDIUM && !facts->is_preapproved ? VERDICT_ASK
                                                                         : VERDICT_RUN;
}

bool policy_needs_plan(const CallFacts *facts)
{
    CallFacts without = *facts, with = *facts;
    without.cover = COVER_NONE;
    with.cover = COVER_EXACT;
    return policy_decide(&without) != policy_decide(&with);
}

/* For these the tool itself is all that a plan can know beforehand. */
static bool has_no_target(Effect effect)
{
    return effect == EFFECT_REMINDER || effect == EFFECT_FACT || effect == EFFECT_EVENT ||
           effect == EFFECT_FILE_MAIL || effect == EFFECT_MCP;
}

Cover policy_cover(const cJSON *steps, const char *tool, const Intent *intent)
{
    Cover cover = COVER_NONE;
    JSON_EACH (step, steps) {
        const char *target = json_text(step, "target");
        if (!text_is(json_text(step, "tool"), tool))
            continue;
        if (has_no_target(intent->effect))
            return COVER_EXACT;
        if (text_is(target, "*"))
            cover = COVER_ANY;
        else if (target && text_is(target, intent->target))
            return COVER_EXACT;
    }
    return cover;
}
