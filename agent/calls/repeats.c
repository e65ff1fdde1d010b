#include "calls/repeats.h"

#include "base/text.h"

static bool has_ended(const Call *call)
{
    return call->state == CALL_DONE || call->state == CALL_FAILED;
}

static const Call *find_precedent(const GPtrArray *earlier, const Call *call, bool delivers)
{
    for (guint i = earlier->len; i-- > 0;) {
        const Call *other = earlier->pdata[i];
        bool is_same = text_is(other->identity, call->identity);
        if (other->state == CALL_DENIED && (is_same || text_is(other->summary, call->summary)))
            return other;
        if (is_same && other->is_offered)
            return other;
        bool counts = other->is_effect || (delivers && other->state == CALL_DONE);
        /* Small models get stuck making the same call over and over. */
        bool is_stutter = i + 1 == earlier->len && other->state == CALL_DONE;
        if (counts && (other->invocation_id != call->invocation_id || is_stutter) && is_same &&
            (has_ended(other) || other->state == CALL_INTERRUPTED))
            return other;
    }
    return NULL;
}

/* After a fix, the same tests say something new, and the same file holds something new. A job has
 * nobody to ask whether that is meant. */
static bool is_outdated(const Pipeline *pipeline, const GPtrArray *earlier, const Call *precedent,
                        Effect effect)
{
    bool may_differ = effect == EFFECT_COMMAND || effect == EFFECT_MCP || effect == EFFECT_LOOK;
    if (!may_differ || !has_ended(precedent) || text_is(pipeline->turn->kind, "job"))
        return false;
    for (guint i = earlier->len; earlier->pdata[--i] != precedent;) {
        const Call *later = earlier->pdata[i];
        const Tool *tool = toolbox_find(pipeline->toolbox, later->tool);
        if (has_ended(later) && later->is_effect && tool &&
            (tool->changes_workspace || tool->schema))
            return !text_is(later->identity, precedent->identity);
    }
    return false;
}

const Call *repeats_find(const Pipeline *pipeline, const GPtrArray *earlier, Attempt *attempt,
                         bool is_valid)
{
    const Call *precedent =
        find_precedent(earlier, attempt->call, is_valid && attempt->tool->delivers);
    if (!precedent || !is_valid ||
        !is_outdated(pipeline, earlier, precedent, attempt->intent.effect))
        return precedent;
    attempt->is_repeat = attempt->call->is_effect && precedent->state == CALL_DONE;
    if (attempt->is_repeat)
        rating_raise(&attempt->intent.rating, RISK_HIGH, "has already run for this request");
    return NULL;
}
