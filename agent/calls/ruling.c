#include "calls/ruling.h"

#include "base/clock.h"
#include "base/text.h"
#include "calls/mandate.h"
#include "calls/skill_rules.h"
#include "store/checkpoints.h"
#include "store/variables.h"

#define DRAFT_LIFETIME_MS HOUR_MS
#define MAX_GUEST_CALLS_PER_DAY 50

/* NULL when nothing has approved it beforehand. */
static const char *preapproval(const Pipeline *pipeline, const Call *call, Cover cover)
{
    const ToolContext *context = &pipeline->context;
    if (pipeline->turn->is_plan_approved && cover != COVER_NONE)
        return "in the approved plan";
    if (call->grant_key && chat_has_grant(context->db, context->chat->id, call->grant_key))
        return "always allowed in this conversation";
    return text_is(context->settings->auto_approve, "medium") ? "AUTO_APPROVE allows it" : NULL;
}

static const char *describe_verdict(Verdict verdict, const CallFacts *facts,
                                    const char *preapproved)
{
    if (verdict == VERDICT_BLOCKED)
        return "the rules never allow this";
    if (verdict == VERDICT_UNMANDATED && facts->is_guest)
        return "in this chat only an address that the sender typed can be fetched";
    if (verdict == VERDICT_UNMANDATED)
        return facts->is_job ? "it is not among the job's permissions"
                             : "the owner's own words do not call for it";
    if (verdict != VERDICT_RUN)
        return "it needs the owner's yes";
    if (facts->is_typed_url)
        return "the sender typed this address";
    if (facts->intent->rating.risk == RISK_LOW)
        return "low risk";
    if (facts->is_job)
        return "among the job's permissions";
    return preapproved ? preapproved : LINK_MANDATE;
}

Verdict ruling_decide(Pipeline *pipeline, const Tool *tool, Intent *intent, Call *call)
{
    const ToolContext *context = &pipeline->context;
    bool is_fetch = intent->effect == EFFECT_FETCH;
    bool is_job = text_is(pipeline->turn->kind, "job");
    bool is_next_page = is_fetch && !is_job && mandate_reads_on(pipeline, call, intent->target);
    bool is_typed_url =
        is_next_page || (is_fetch && settings_lists(pipeline->typed_urls, intent->target));
    g_autofree char *own_reasons = g_strdup(intent->rating.reasons);
    if (!context->is_guest && !is_typed_url)
        skill_rules_rate(context, tool, intent);
    if (!call->turn_taint)
        call->turn_taint = g_strdup(mandate_standing_taint(context, intent));

    CallFacts facts = {
        .intent = intent,
        .is_guest = context->is_guest,
        .is_job = is_job,
        .is_tainted = call->turn_taint,
        .is_typed_url = is_typed_url,
        .is_seen_link = is_fetch && mandate_may_follow_link(pipeline, intent->target),
        .is_own_draft = intent->overwrites &&
                        path_was_written_new(context->db, context->chat->id, intent->target,
                                             clock_now() - DRAFT_LIFETIME_MS),
        .is_outside_skill =
            intent->rating.risk == RISK_HIGH && !text_is(own_reasons, intent->rating.reasons),
    };
    facts.cover = mandate_cover(pipeline, tool, &facts);
    call->grant_key = intent->grant ? g_strconcat(tool->name, ": ", intent->grant, NULL) : NULL;
    const char *preapproved = preapproval(pipeline, call, facts.cover);
    facts.is_preapproved = preapproved;

    Verdict verdict = policy_decide(&facts);
    if (verdict != VERDICT_ASK)
        g_clear_pointer(&call->grant_key, g_free);
    if (verdict == VERDICT_UNMANDATED)
        call->result = mandate_suggest_targets(pipeline->turn, tool, intent);
    text_replace(&call->mandate, mandate_describe(&facts));
    text_replace(&call->verdict, is_next_page && verdict == VERDICT_RUN
                                     ? "more of a page that was allowed"
                                     : describe_verdict(verdict, &facts, preapproved));
    return verdict;
}

char *ruling_obstacle(const ToolContext *context, const Tool *tool, const Intent *intent)
{
    if (intent->effect == EFFECT_LOOK)
        return NULL;
    if (variable_int(context->db, VARIABLE_PANIC))
        return g_strdup("all actions are paused until the owner sends /resume");
    int budget = context->is_guest ? MAX_GUEST_CALLS_PER_DAY
                                   : settings_budget(context->settings, tool->name);
    int64_t today = clock_start_of_day(clock_now(), context->zone);
    int64_t guest_chat = context->is_guest ? context->chat->id : 0;
    if (budget >= 0 && calls_count_since(context->db, tool->name, guest_chat, today) >= budget)
        return g_strdup_printf("today's budget of %d %s calls is used up", budget, tool->name);
    return NULL;
}
