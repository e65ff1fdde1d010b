#include "calls/mandate.h"

#include "base/clock.h"
#include "base/text.h"
#include "memory/facts.h"
#include "skills/permissions.h"
#include "skills/skills.h"

/* The planner is shown a skill's instructions only once the skill is in use, so a plan that was
 * last consulted before then could not name the skill's steps. Once for each skill, or a fooled
 * model could have the planner asked until it slips. */
static bool is_plan_older_than_skill(const Pipeline *pipeline)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    g_autoptr(GHashTable) skills = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_older = false;
    ARRAY_EACH (const Call, call, calls) {
        if (mandate_effect_of(pipeline->toolbox, call->tool) == EFFECT_USE_SKILL &&
            call->state == CALL_DONE && g_hash_table_add(skills, call->summary))
            is_older = true;
        else if (call->mandate)
            is_older = false;
    }
    return is_older && !pipeline->turn->is_plan_approved;
}

Effect mandate_effect_of(const Toolbox *toolbox, const char *action)
{
    if (text_is(action, PLAN_DELETE_FILES))
        return EFFECT_DELETE;
    const Tool *tool = toolbox_find(toolbox, action);
    return tool ? tool->effect : EFFECT_UNDECLARED;
}

Mandate *mandate_get(Pipeline *pipeline, bool must_ask)
{
    Turn *turn = pipeline->turn;
    if (must_ask && (!turn->plan || is_plan_older_than_skill(pipeline))) {
        char *plan = pipeline->make_plan(pipeline->data);
        pipeline->is_planner_down = !plan;
        if (!plan)
            return NULL;
        g_free(turn->plan);
        turn->plan = plan;
        turn_set_plan(pipeline->context.db, turn->id, turn->plan, false);
    }
    Mandate *mandate = g_new(Mandate, 1);
    *mandate = (Mandate){json_parse(turn->plan ? turn->plan : "[]", -1, NULL),
                         g_array_new(false, false, sizeof(Step))};
    JSON_EACH (entry, mandate->json) {
        const char *tool = json_text(entry, "tool");
        Step step = {tool, mandate_effect_of(pipeline->toolbox, tool), json_text(entry, "target"),
                     json_get(entry, "things")};
        g_array_append_val(mandate->steps, step);
    }
    return mandate;
}

void mandate_free(Mandate *mandate)
{
    g_array_unref(mandate->steps);
    cJSON_Delete(mandate->json);
    g_free(mandate);
}

bool mandate_has_skill_host(const Pipeline *pipeline, const Mandate *mandate, const char *host)
{
    const ToolContext *context = &pipeline->context;
    g_autoptr(GPtrArray) in_use = skills_in_use(context->db, context->settings, pipeline->turn->id);
    ARRAY_EACH (const Skill, skill, in_use)
        if ((context->is_guest || !pipeline->turn->taint) &&
            permissions_name(skill->permissions, "net", host))
            return true;
    for (guint i = 0; i < mandate->steps->len; i++) {
        const Step *step = &g_array_index(mandate->steps, Step, i);
        g_autoptr(Skill) skill = step->effect == EFFECT_USE_SKILL && step->target
                                     ? skills_find(context->settings, step->target, NULL)
                                     : NULL;
        if (skill && permissions_name(skill->permissions, "net", host) &&
            skill_is_allowed(context->db, skill))
            return true;
    }
    return false;
}

char *mandate_suggest(const Mandate *mandate, const Attempt *attempt)
{
    Effect effect = attempt->intent.effect;
    g_autoptr(GString) targets = g_string_new(NULL);
    bool follows_links = false;
    for (guint i = 0; i < mandate->steps->len; i++) {
        const Step *step = &g_array_index(mandate->steps, Step, i);
        if (step->effect != effect || !step->target || step->things ||
            (effect == EFFECT_MCP && !text_is(step->tool, attempt->tool->name)))
            continue;
        if (text_is(step->target, "*"))
            follows_links = effect == EFFECT_FETCH;
        else
            g_string_append_printf(targets, "\n%s", step->target);
    }
    if (targets->len)
        return g_strdup_printf("The request allows it for:%s", targets->str);
    return g_strdup(follows_links ? "You may search, or open a link exactly as a result shows it."
                                  : NULL);
}

static bool has_outside_fact(const ToolContext *context)
{
    g_autofree char *today = clock_format(clock_now(), context->zone, "%F");
    g_autoptr(GPtrArray) facts = facts_load(context->settings, today, NULL);
    for (guint i = 0; facts && i < facts->len; i++)
        if (((const Fact *)facts->pdata[i])->is_tainted)
            return true;
    return false;
}

const char *mandate_background_taint(const ToolContext *context)
{
    if (context->is_guest)
        return NULL;
    if (has_outside_fact(context))
        return "a fact in /memory that came from outside";
    return skills_have_unseen_description(context->db, context->settings)
               ? "the description of a skill in /skills"
               : NULL;
}
