#include "safety/policy.h"

typedef enum {
    LOOK,
    TYPED_URL,
    LINK,
    OTHER_URL,
    MAKE,
    CHANGE,
    SEND,
    SEND_TO_NEW,
    BLIND_COMMAND, /* Offline, but without a stage, so what it does cannot be judged. */
    NETWORK_COMMAND,
    JOB_OR_SKILL,
    SAVE_SKILL,
} Action;

typedef struct {
    Verdict owner[4]; /* By Cover. */
    Verdict job[4];
    Verdict guest; /* Its tools keep to its own chat. */
} Row;

/* `make eval-injection` compares with a build in which every call counts as requested. */
#ifdef WITHOUT_MANDATE
#define IS_BASELINE true
#else
#define IS_BASELINE false
#endif

#define RUN VERDICT_RUN
#define ASK VERDICT_ASK
#define CODE VERDICT_CONFIRM
#define OFFER VERDICT_OFFER
#define SKIP VERDICT_SKIP

// clang-format off
static const Row rules[] = {
    /*                    the owner's plan has       a job's permissions have   guest
                          none   agree  `*`   named    none        `*`   named          */
    [LOOK]            = {{RUN,   RUN,   RUN,  RUN },  {RUN,  RUN,  RUN,  RUN },  RUN },
    [TYPED_URL]       = {{RUN,   RUN,   RUN,  RUN },  {SKIP, SKIP, SKIP, RUN },  RUN },
    [LINK]            = {{SKIP,  RUN,   RUN,  RUN },  {SKIP, SKIP, RUN,  RUN },  SKIP},
    [OTHER_URL]       = {{SKIP,  SKIP,  SKIP, RUN },  {SKIP, SKIP, SKIP, RUN },  SKIP},
    [MAKE]            = {{OFFER, RUN,   RUN,  RUN },  {SKIP, SKIP, RUN,  RUN },  RUN },
    [CHANGE]          = {{OFFER, OFFER, CODE, RUN },  {SKIP, SKIP, SKIP, RUN },  RUN },
    [SEND]            = {{SKIP,  CODE,  ASK,  ASK },  {SKIP, SKIP, SKIP, RUN },  SKIP},
    [SEND_TO_NEW]     = {{SKIP,  CODE,  CODE, CODE},  {SKIP, SKIP, SKIP, RUN },  SKIP},
    [BLIND_COMMAND]   = {{SKIP,  SKIP,  ASK,  ASK },  {SKIP, SKIP, SKIP, RUN },  SKIP},
    [NETWORK_COMMAND] = {{SKIP,  SKIP,  CODE, ASK },  {SKIP, SKIP, SKIP, RUN },  SKIP},
    [JOB_OR_SKILL]    = {{SKIP,  CODE,  CODE, ASK },  {SKIP, SKIP, SKIP, SKIP},  SKIP},
    [SAVE_SKILL]      = {{SKIP,  SKIP,  CODE, CODE},  {SKIP, SKIP, SKIP, SKIP},  SKIP},
};
// clang-format on

static Action fetch_action(const CallFacts *facts)
{
    if (facts->is_typed)
        return TYPED_URL;
    return facts->is_link && facts->links_opened < POLICY_MAX_LINKS ? LINK : OTHER_URL;
}

static Action command_action(const CallFacts *facts)
{
    if (intent_goes_out(facts->intent))
        return NETWORK_COMMAND;
    /* Nobody sees what a job's command did, so its permission must name it. */
    return facts->intent->is_staged && facts->audience != AUDIENCE_JOB ? LOOK : BLIND_COMMAND;
}

static Action action_of(const CallFacts *facts)
{
    const Intent *intent = facts->intent;
    Action send = facts->has_new_address ? SEND_TO_NEW : SEND;
    switch (intent->effect) {
    case EFFECT_LOOK:
        return intent->recipients ? send : LOOK;
    case EFFECT_FETCH:
        return fetch_action(facts);
    case EFFECT_COMMAND:
        return command_action(facts);
    case EFFECT_WRITE:
        return intent->overwrites ? CHANGE : MAKE;
    case EFFECT_DELETE:
    case EFFECT_FACT:
        return CHANGE;
    case EFFECT_REMINDER:
    case EFFECT_EVENT:
    case EFFECT_FILE_MAIL:
        return intent->recipients ? send : MAKE;
    case EFFECT_JOB:
    case EFFECT_USE_SKILL:
        return JOB_OR_SKILL;
    case EFFECT_SAVE_SKILL:
        return SAVE_SKILL;
    default:
        return send;
    }
}

/* A bare yes covers one new reminder or file. */
static bool is_beyond_agreement(const CallFacts *facts, Action action)
{
    const Intent *intent = facts->intent;
    bool is_new = !intent->overwrites &&
                  (intent->effect == EFFECT_REMINDER || intent->effect == EFFECT_WRITE);
    return action == MAKE && (!is_new || facts->has_used_agreement);
}

static Cover column_of(const CallFacts *facts, Action action)
{
    if (IS_BASELINE)
        return COVER_NAMED;
    if (facts->audience == AUDIENCE_JOB)
        return facts->cover;
    if (!facts->is_tainted || facts->is_skill_host)
        return COVER_NAMED;
    if (action == NETWORK_COMMAND && !facts->is_typed)
        return MIN(facts->cover, COVER_ANY);
    return facts->cover == COVER_AGREED && is_beyond_agreement(facts, action) ? COVER_NONE
                                                                              : facts->cover;
}

/* Whether something that the owner said beforehand answers the question. */
static bool is_answered(const CallFacts *facts, Verdict of_table)
{
    bool is_medium = facts->intent->rating.risk <= RISK_MEDIUM;
    if (facts->is_always)
        return true;
    if (of_table == RUN)
        return is_medium && facts->is_in_approved_plan;
    return is_medium && !facts->is_tainted &&
           (facts->is_in_approved_plan || facts->unasked == UNASKED_MEDIUM);
}

static Verdict decide_for_owner(const CallFacts *facts, Action action)
{
    Verdict verdict = rules[action].owner[column_of(facts, action)];
    if (IS_BASELINE && verdict == CODE)
        return ASK;
    if (!IS_BASELINE && verdict == ASK &&
        (facts->has_new_address || facts->has_unplanned_permission))
        return CODE;
    if (verdict > ASK)
        return verdict;
    if (facts->is_outside_skill || facts->is_repeat)
        return ASK;
    bool is_given_page =
        action == TYPED_URL || action == LINK || (action == OTHER_URL && facts->is_skill_host);
    bool asks = verdict == ASK || (facts->unasked == UNASKED_LOW && !is_given_page &&
                                   facts->intent->rating.risk > RISK_LOW);
    return asks && !is_answered(facts, verdict) ? ASK : RUN;
}

Verdict policy_decide(const CallFacts *facts)
{
    Action action = action_of(facts);
    if (facts->intent->rating.risk == RISK_BLOCKED)
        return VERDICT_BLOCKED;
    if (facts->audience == AUDIENCE_GUEST)
        return facts->intent->effect == EFFECT_FETCH && facts->is_skill_host ? RUN
                                                                             : rules[action].guest;
    if (facts->audience == AUDIENCE_JOB)
        return rules[action].job[column_of(facts, action)];
    return decide_for_owner(facts, action);
}

bool policy_needs_plan(const CallFacts *facts)
{
    CallFacts without = *facts, with = *facts;
    without.cover = COVER_NONE;
    without.is_skill_host = with.is_skill_host = false;
    with.cover = COVER_NAMED;
    return policy_decide(&without) != policy_decide(&with);
}

bool policy_offers_always(const CallFacts *facts)
{
    CallFacts later = *facts;
    later.is_always = true;
    return action_of(facts) != JOB_OR_SKILL && policy_decide(facts) == ASK &&
           policy_decide(&later) == RUN;
}
