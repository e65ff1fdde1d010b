#include "calls/mandate.h"

#include "base/clock.h"
#include "base/text.h"
#include "memory/facts.h"
#include "net/url.h"
#include "skills/skills.h"

/* The choice among links can carry a few bits out, so there are only so many choices. */
#define MAX_LINKS_PER_TURN 5
#define LINK_LIFETIME_MS DAY_MS

static bool is_fetched_link(const ToolContext *context, const char *url)
{
    g_auto(GStrv) pages =
        calls_links_since(context->db, context->chat->id, clock_now() - LINK_LIFETIME_MS);
    for (char **page = pages; *page; page++) {
        g_auto(GStrv) links = g_strsplit(*page, "\n", -1);
        if (settings_lists(links, url))
            return true;
    }
    return false;
}

bool mandate_may_follow_link(const Pipeline *pipeline, const char *url)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    int followed = 0;
    for (guint i = 0; i < calls->len; i++)
        followed += text_is(((Call *)calls->pdata[i])->mandate, LINK_MANDATE);
    return followed < MAX_LINKS_PER_TURN && (settings_lists(pipeline->received_links, url) ||
                                             is_fetched_link(&pipeline->context, url));
}

/* Only onward, and only in the latest page: a free choice among pages could spell out a secret. */
bool mandate_reads_on(const Pipeline *pipeline, const Call *call, const char *url)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    for (guint i = calls->len; i-- > 0;) {
        const Call *last = calls->pdata[i];
        if (!text_is(last->tool, call->tool) || last->state != CALL_DONE)
            continue;
        g_autoptr(cJSON) before =
            json_parse(last->exact_arguments ? last->exact_arguments : last->arguments, -1, NULL);
        g_autoptr(cJSON) now = json_parse(call->arguments, -1, NULL);
        const char *written = json_text(before, "url");
        g_autofree char *last_url = written ? url_normalize(written) : NULL;
        return text_is(last_url, url) && json_int(now, "offset") > json_int(before, "offset");
    }
    return false;
}

/* A job acts later with nobody watching, so what it may do needs a mandate as well. */
static bool covers_permissions(const Pipeline *pipeline, const cJSON *steps, const Intent *intent)
{
    JSON_EACH (permission, intent->permissions) {
        const char *tool = json_text(permission, "tool"), *target = json_text(permission, "target");
        bool is_covered = toolbox_built_in(tool) == toolbox_with_effect(EFFECT_FETCH) &&
                          settings_lists(pipeline->typed_urls, target);
        JSON_EACH (step, steps)
            is_covered |= text_is(json_text(step, "tool"), tool) &&
                          text_is(json_text(step, "target"), target ? target : "*");
        if (!is_covered)
            return false;
    }
    return true;
}

/* The planner is shown a skill's instructions only once the skill is in use, so a plan that was
 * last consulted before then could not name the skill's addresses. Once for each skill, or a
 * fooled model could have the planner asked until it slips. */
static bool is_plan_older_than_skill(const Pipeline *pipeline)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    g_autoptr(GHashTable) skills = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_older = false;
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        if (toolbox_built_in(call->tool) == toolbox_with_effect(EFFECT_USE_SKILL) &&
            call->state == CALL_DONE && g_hash_table_add(skills, call->summary))
            is_older = true;
        else if (call->mandate)
            is_older = false;
    }
    return is_older && !pipeline->turn->is_plan_approved;
}

Cover mandate_cover(Pipeline *pipeline, const Tool *tool, const CallFacts *facts)
{
    Turn *turn = pipeline->turn;
    if (!facts->is_job && policy_needs_plan(facts) &&
        (!turn->plan || is_plan_older_than_skill(pipeline))) {
        g_free(turn->plan);
        turn->plan = pipeline->make_plan(pipeline->data);
        turn_set_plan(pipeline->context.db, turn->id, turn->plan, false);
    }
    g_autoptr(cJSON) steps = json_parse(turn->plan ? turn->plan : "[]", -1, NULL);
    return covers_permissions(pipeline, steps, facts->intent)
               ? policy_cover(steps, tool->name, facts->intent)
               : COVER_NONE;
}

const char *mandate_describe(const CallFacts *facts)
{
    if (!policy_needs_plan(facts))
        return NULL;
    if (facts->cover == COVER_ANY)
        return facts->is_seen_link ? LINK_MANDATE : "the plan has the tool";
    return facts->cover == COVER_EXACT ? "the plan names it" : "not in the plan";
}

static bool has_outside_fact(const ToolContext *context)
{
    g_autofree char *today = clock_format(clock_now(), context->zone, "%F");
    g_autoptr(GPtrArray) facts = facts_load(context->settings, today, NULL);
    for (guint i = 0; facts && i < facts->len; i++)
        if (((const Fact *)facts->pdata[i])->is_tainted)
            return true;
    return !facts;
}

/* What the owner confirmed or installed taints no turn. Yet it is in every prompt and may be a
 * planted order, so it takes a mandate to do what could carry data out. */
const char *mandate_standing_taint(const ToolContext *context, const Intent *intent)
{
    bool goes_out = intent->effect == EFFECT_FETCH || intent->effect == EFFECT_MESSAGE ||
                    intent->effect == EFFECT_MCP || intent->effect == EFFECT_JOB ||
                    intent->uses_network;
    if (context->is_guest || !goes_out || intent->rating.risk == RISK_LOW)
        return NULL;
    if (has_outside_fact(context))
        return "a fact in /memory that came from outside";
    return skills_have_unseen_description(context->db, context->settings)
               ? "the description of a skill in /skills that you have not allowed yet"
               : NULL;
}

/* Two models seldom word an address or a job's prompt alike, so the one that acts is told the
 * planner's wording. */
char *mandate_suggest_targets(const Turn *turn, const Tool *tool, const Intent *intent)
{
    g_autoptr(cJSON) steps = json_parse(turn->plan ? turn->plan : "[]", -1, NULL);
    g_autoptr(GString) targets = g_string_new(NULL);
    JSON_EACH (step, steps) {
        const char *target = json_text(step, "target");
        if (text_is(json_text(step, "tool"), tool->name) && target && !text_is(target, "*") &&
            !text_is(target, intent->target))
            g_string_append_printf(targets, "\n%s", target);
    }
    if (!targets->len || !tool->target_parameter)
        return NULL;
    return g_strdup_printf("not done: the owner's request allows %s only with exactly this %s:%s",
                           tool->name, tool->target_parameter, targets->str);
}
