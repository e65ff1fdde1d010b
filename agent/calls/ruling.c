#include "calls/ruling.h"

#include "base/clock.h"
#include "base/text.h"
#include "calls/known.h"
#include "calls/mandate.h"
#include "calls/skill_rules.h"
#include "net/url.h"
#include "safety/addresses.h"
#include "store/changes.h"
#include "store/guest_folders.h"
#include "store/own_words.h"
#include "store/trust.h"
#include "store/variables.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_GUEST_CALLS_PER_DAY 50
#define LINK_LIFETIME_MS (7 * DAY_MS)

/* Call.mandate. Later calls of the turn count some of these. */
#define BY_LINK "a link, and the plan follows links"
#define BY_AGREEMENT "the owner agreed to something"
#define BY_WORDING "the plan words it"

static int count_run_by(const Pipeline *pipeline, const char *mandate)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    int count = 0;
    for (guint i = 0; i < calls->len; i++)
        count += call_has_run(calls->pdata[i]) &&
                 text_is(((const Call *)calls->pdata[i])->mandate, mandate);
    return count;
}

static bool is_link(const Pipeline *pipeline, const char *url)
{
    if (settings_lists(pipeline->received_links, url))
        return true;
    const ToolContext *context = &pipeline->context;
    g_auto(GStrv) results =
        calls_links_since(context->db, context->chat->id, clock_now() - LINK_LIFETIME_MS);
    for (char **result = results; *result; result++) {
        g_auto(GStrv) links = strstr(*result, url) ? g_strsplit(*result, "\n", -1) : NULL;
        if (links && settings_lists(links, url))
            return true;
    }
    return false;
}

static bool is_in_request(const Pipeline *pipeline, const char *text)
{
    g_autofree char *words = turn_own_words(pipeline->context.db, pipeline->turn->id);
    return strstr(words, text);
}

/* The paths that did not exist before this turn. */
static GHashTable *files_made(const Pipeline *pipeline)
{
    GHashTable *made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) changes = changes_of_turn(pipeline->context.db, pipeline->turn->id);
    for (guint i = changes->len; i-- > 0;) {
        const Change *change = changes->pdata[i];
        if (change->old_mode)
            g_hash_table_remove(made, change->path);
        else
            g_hash_table_add(made, g_strdup(change->path));
    }
    return made;
}

static CallFacts facts_of_turn(const Pipeline *pipeline, const Intent *intent)
{
    const char *level = pipeline->context.settings->auto_approve;
    return (CallFacts){
        .intent = intent,
        .audience = pipeline->context.is_guest             ? AUDIENCE_GUEST
                    : text_is(pipeline->turn->kind, "job") ? AUDIENCE_JOB
                                                           : AUDIENCE_OWNER,
        .unasked = text_is(level, "low")      ? UNASKED_LOW
                   : text_is(level, "medium") ? UNASKED_MEDIUM
                                              : UNASKED_UNDOABLE,
        .is_tainted = pipeline->turn->taint,
        .has_used_agreement = intent->effect != EFFECT_LOOK && count_run_by(pipeline, BY_AGREEMENT),
    };
}

static void add_url_facts(const Pipeline *pipeline, const char *url, CallFacts *facts)
{
    facts->is_link = is_link(pipeline, url);
    facts->links_opened = count_run_by(pipeline, BY_LINK);
    facts->is_typed = facts->audience != AUDIENCE_JOB &&
                      (settings_lists(pipeline->typed_urls, url) ||
                       (facts->audience == AUDIENCE_OWNER && facts->is_tainted && !facts->is_link &&
                        known_is_typed(&pipeline->context, url)));
}

static bool is_skill_url(const Pipeline *pipeline, const Mandate *mandate, const char *url)
{
    g_autofree char *host = address_is_url(url) ? url_host(url) : NULL;
    return host && mandate_has_skill_host(pipeline, mandate, host);
}

static bool keeps_to_skill(const Pipeline *pipeline, const Mandate *mandate, const Intent *intent)
{
    if (intent->effect == EFFECT_FETCH)
        return is_skill_url(pipeline, mandate, intent->target);
    for (char **host = intent->hosts; host && *host; host++)
        if (!mandate_has_skill_host(pipeline, mandate, *host))
            return false;
    return intent->hosts != NULL;
}

static bool is_url_wanted(const Pipeline *pipeline, const Mandate *mandate, const char *url)
{
    Intent fetch = {EFFECT_FETCH, .target = (char *)url};
    return !pipeline->turn->taint || is_skill_url(pipeline, mandate, url) ||
           plan_cover(mandate->steps, &(PlannedCall){NULL, &fetch}) == COVER_NAMED ||
           known_is_typed(&pipeline->context, url);
}

/* A job acts later with nobody watching, so the plan must call for each of its permissions. */
static const char *unplanned_permission(const Pipeline *pipeline, const Mandate *mandate,
                                        const Intent *intent)
{
    JSON_EACH (permission, pipeline->turn->taint ? intent->permissions : NULL) {
        const char *tool = json_text(permission, "tool"), *target = json_text(permission, "target");
        Intent later = {mandate_effect_of(pipeline->toolbox, tool), .target = (char *)target};
        Cover cover = plan_cover(mandate->steps, &(PlannedCall){tool, &later, ""});
        bool is_open = !target || text_is(target, "*");
        bool is_planned = is_open                        ? cover >= COVER_ANY
                          : later.effect == EFFECT_FETCH ? is_url_wanted(pipeline, mandate, target)
                                                         : cover == COVER_NAMED;
        if (!is_planned)
            return is_open ? tool : target;
    }
    return NULL;
}

static void add_unusual_facts(const Pipeline *pipeline, const Mandate *mandate, Attempt *attempt,
                              CallFacts *facts)
{
    g_auto(GStrv) addresses = attempt_addresses(attempt);
    g_auto(GStrv) new = known_keep_new(&pipeline->context, pipeline->toolbox, addresses);
    g_autoptr(GString) names = g_string_new(NULL);
    for (char **address = new; *address; address++)
        if (!attempt->intent.permissions || !address_is_url(*address) ||
            !is_url_wanted(pipeline, mandate, *address))
            text_append_item(names, ", ", *address);
    const char *unplanned = unplanned_permission(pipeline, mandate, &attempt->intent);
    facts->has_new_address = names->len > 0;
    facts->has_unplanned_permission = unplanned != NULL;
    if (names->len)
        attempt->unusual = g_strconcat(
            names->str,
            strstr(names->str, ", ") ? " are new: you have never typed them or written to them."
                                     : " is new: you have never typed it or written to it.",
            NULL);
    else if (unplanned)
        attempt->unusual = g_strdup_printf("Your message did not call for %s.", unplanned);
}

/* Sets *is_worded when the call's text is, or has become, the planner's own. */
static bool take_wording(const Pipeline *pipeline, const Mandate *mandate, Attempt *attempt,
                         bool *is_worded, GError **error)
{
    const Tool *tool = attempt->tool;
    for (guint i = 0; attempt->intent.effect == EFFECT_JOB && i < mandate->steps->len; i++)
        *is_worded |=
            text_is(g_array_index(mandate->steps, Step, i).target, attempt->intent.target);
    if (!attempt->intent.takes_plan_wording)
        return true;
    g_autoptr(GPtrArray) calls = calls_of_turn(pipeline->context.db, pipeline->turn->id);
    g_autoptr(GStrvBuilder) saved = g_strv_builder_new();
    ARRAY_EACH (const Call, call, calls) {
        g_autoptr(cJSON) arguments = call->state == CALL_DONE && text_is(call->tool, tool->name)
                                         ? json_parse(call->arguments, -1, NULL)
                                         : NULL;
        if (json_text(arguments, tool->target_parameter))
            g_strv_builder_add(saved, json_text(arguments, tool->target_parameter));
    }
    g_auto(GStrv) taken = g_strv_builder_end(saved);
    const char *wording = plan_wording(mandate->steps, tool->name, attempt->intent.target, taken);
    *is_worded = wording != NULL;
    return !wording || attempt_retarget(pipeline, attempt, wording, error);
}

static Cover cover_of(const Pipeline *pipeline, const Mandate *mandate, const Attempt *attempt,
                      Audience audience)
{
    const Intent *intent = &attempt->intent;
    PlannedCall call = {attempt->tool->name, intent, attempt->call->arguments};
    if (audience == AUDIENCE_JOB)
        return plan_cover_in_job(mandate->steps, &call);
    g_autoptr(GHashTable) made = intent->effect == EFFECT_WRITE ? files_made(pipeline) : NULL;
    return made && g_hash_table_contains(made, intent->target) ? COVER_NAMED
                                                               : plan_cover(mandate->steps, &call);
}

/* "Always" is for one tool and one destination. */
static char *always_key(const Attempt *attempt)
{
    const Intent *intent = &attempt->intent;
    g_auto(GStrv) addresses = attempt_addresses(attempt);
    g_autofree char *joined = g_strjoinv(", ", addresses);
    if (*addresses)
        return g_strdup_printf("%s: %s to %s", attempt->tool->name,
                               intent->grant ? intent->grant : attempt->tool->name, joined);
    return intent->grant ? g_strconcat(attempt->tool->name, ": ", intent->grant, NULL) : NULL;
}

static const char *describe_cover(const CallFacts *facts)
{
    if (facts->is_skill_host)
        return "the plan names the skill";
    if (facts->cover == COVER_NAMED || facts->cover == COVER_NONE)
        return facts->cover == COVER_NAMED ? "the plan names it" : "not in the plan";
    if (facts->intent->effect == EFFECT_FETCH)
        return facts->is_link ? BY_LINK : "the plan has only links";
    return facts->cover == COVER_AGREED ? BY_AGREEMENT : "the plan has the effect";
}

static const char *describe_verdict(Verdict verdict, const CallFacts *facts)
{
    if (verdict == VERDICT_BLOCKED)
        return "the rules never allow this";
    if (verdict >= VERDICT_OFFER && facts->audience == AUDIENCE_GUEST)
        return "in this chat only an address that the sender typed can be fetched";
    if (verdict >= VERDICT_OFFER && facts->links_opened >= POLICY_MAX_LINKS)
        return "a request opens at most " G_STRINGIFY(POLICY_MAX_LINKS) " links";
    if (verdict >= VERDICT_OFFER)
        return facts->audience == AUDIENCE_JOB ? "it is not among the job's permissions"
                                               : "the owner's own words do not call for it";
    if (verdict != VERDICT_RUN)
        return verdict == VERDICT_ASK ? "it needs the owner's yes" : "it needs the owner's code";
    if (facts->intent->effect == EFFECT_LOOK)
        return "it only looks";
    if (facts->audience == AUDIENCE_JOB)
        return "among the job's permissions";
    if (facts->is_typed)
        return "the sender typed it";
    return facts->is_always ? "always allowed: see /always" : "the request calls for it";
}

bool ruling_decide(Pipeline *pipeline, Attempt *attempt, GError **error)
{
    Call *call = attempt->call;
    Intent *intent = &attempt->intent;
    CallFacts facts = facts_of_turn(pipeline, intent);
    bool is_owners = facts.audience == AUDIENCE_OWNER;
    if (intent->effect == EFFECT_FETCH)
        add_url_facts(pipeline, intent->target, &facts);
    bool needs_plan = policy_needs_plan(&facts);
    g_autoptr(Mandate) mandate = mandate_get(pipeline, is_owners && needs_plan);
    bool is_worded = false;
    if (!mandate ||
        (is_owners && needs_plan && !take_wording(pipeline, mandate, attempt, &is_worded, error)))
        return false;

    facts.cover = is_worded && intent->effect == EFFECT_FACT
                      ? COVER_NAMED
                      : cover_of(pipeline, mandate, attempt, facts.audience);
    facts.is_skill_host = !facts.is_typed && keeps_to_skill(pipeline, mandate, intent);
    /* A file that the owner named is their wish, whatever a skill may do. */
    bool is_named_file = intent->effect == EFFECT_WRITE &&
                         (!facts.is_tainted || facts.cover == COVER_NAMED) &&
                         is_in_request(pipeline, intent->target);
    facts.is_outside_skill = !pipeline->context.is_guest && !facts.is_typed && !is_named_file &&
                             skill_rules_rate(&pipeline->context, attempt->tool, intent);
    if (intent->effect == EFFECT_COMMAND)
        facts.is_typed = facts.cover == COVER_NAMED && is_in_request(pipeline, intent->target);
    facts.is_repeat = attempt->is_repeat;
    facts.is_in_approved_plan = pipeline->turn->is_plan_approved && facts.cover >= COVER_ANY;
    g_autofree char *key = NULL;
    if (is_owners && policy_decide(&facts) <= VERDICT_CONFIRM) {
        add_unusual_facts(pipeline, mandate, attempt, &facts);
        key = always_key(attempt);
        facts.is_always = key && always_has(pipeline->context.db, pipeline->context.chat->id, key);
    }

    attempt->verdict = policy_decide(&facts);
    attempt->is_named = facts.cover == COVER_NAMED || facts.is_skill_host;
    /* A page can echo a URL that a fooled model composed. */
    attempt->holds_no_links =
        facts.is_tainted && facts.is_skill_host && !facts.is_link && facts.cover != COVER_NAMED;
    call->grant_key = policy_offers_always(&facts) ? g_steal_pointer(&key) : NULL;
    call->risk = g_strdup(risk_name(intent->rating.risk));
    call->reasons = g_strdup(intent->rating.reasons);
    call->mandate = g_strdup(is_worded ? BY_WORDING : needs_plan ? describe_cover(&facts) : NULL);
    call->verdict = g_strdup(describe_verdict(attempt->verdict, &facts));
    if (attempt->verdict == VERDICT_SKIP || attempt->verdict == VERDICT_OFFER)
        call->result = mandate_suggest(mandate, attempt);
    return true;
}

static Cover cover_of_path(const Mandate *mandate, GHashTable *made, Effect effect,
                           const char *path)
{
    if (g_hash_table_contains(made, path))
        return COVER_NAMED;
    Intent intent = {effect, .target = (char *)path};
    return plan_cover(mandate->steps, &(PlannedCall){NULL, &intent});
}

/* A file that moves is changed, not lost, and its new name is the request's as much as its old. */
static Cover cover_of_change(const Mandate *mandate, GHashTable *made, const Change *change)
{
    Cover as_write = cover_of_path(mandate, made, EFFECT_WRITE, change->path);
    if (change->new_mode)
        return as_write;
    Cover as_delete = cover_of_path(mandate, made, EFFECT_DELETE, change->path);
    return change->moved_to ? MAX(as_write, as_delete) : as_delete;
}

/* A folder is judged by what is in it, and a moved file by where it was. */
static GHashTable *paths_judged_elsewhere(const GPtrArray *changes)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const Change, change, changes) {
        g_hash_table_add(paths, g_path_get_dirname(change->path));
        if (change->moved_to)
            g_hash_table_add(paths, g_strdup(change->moved_to));
    }
    return paths;
}

static bool is_judged_elsewhere(GHashTable *paths, const Change *change)
{
    return (!change->old_mode || S_ISDIR(change->old_mode)) &&
           g_hash_table_contains(paths, change->path);
}

bool ruling_decide_changes(Pipeline *pipeline, Attempt *attempt, const GPtrArray *changes)
{
    Intent file = {EFFECT_WRITE};
    CallFacts facts = facts_of_turn(pipeline, &file);
    attempt->verdict = VERDICT_RUN;
    /* A job's permission named the command itself. */
    if (facts.audience != AUDIENCE_OWNER || !policy_needs_plan(&facts))
        return true;
    g_autoptr(Mandate) mandate = mandate_get(pipeline, true);
    if (!mandate)
        return false;
    Call *call = attempt->call;
    bool is_typed = cover_of(pipeline, mandate, attempt, AUDIENCE_OWNER) == COVER_NAMED &&
                    is_in_request(pipeline, attempt->intent.target);
    g_autoptr(GHashTable) made = files_made(pipeline);
    g_autoptr(GHashTable) elsewhere = paths_judged_elsewhere(changes);
    ARRAY_EACH (const Change, change, changes) {
        /* Others read a guest chat's folder, so even a new file there must be asked for by name. */
        bool is_shared =
            S_ISREG(change->new_mode) && guest_folder_holds(pipeline->context.db, change->path);
        if (!is_shared && is_judged_elsewhere(elsewhere, change))
            continue;
        file.effect = change->new_mode ? EFFECT_WRITE : EFFECT_DELETE;
        file.overwrites = change->old_mode || is_shared;
        facts.cover = is_typed ? COVER_NAMED : cover_of_change(mandate, made, change);
        /* The owner has allowed it to fetch things, and must not be made to run it twice. */
        if (call->goes_out)
            facts.cover = MAX(facts.cover, COVER_ANY);
        Verdict verdict = policy_decide(&facts);
        facts.has_used_agreement |= facts.cover == COVER_AGREED;
        if (verdict < attempt->verdict)
            continue;
        attempt->verdict = verdict;
        text_replace(&call->mandate, describe_cover(&facts));
        text_replace(&call->verdict, describe_verdict(verdict, &facts));
    }
    return true;
}

const char *ruling_taint(const Pipeline *pipeline, const Call *call)
{
    return text_is(call->mandate, BY_WORDING) ? NULL : pipeline->turn->taint;
}

char *ruling_obstacle(const ToolContext *context, const Attempt *attempt)
{
    const char *name = attempt->tool->name;
    bool is_look = attempt->intent.effect == EFFECT_LOOK;
    /* Looking is free, except through a service that charges for it. */
    if (is_look && !(attempt->tool->effect == EFFECT_LOOK && attempt->tool->daily_budget))
        return NULL;
    if (!is_look && variable_int(context->db, VARIABLE_PANIC))
        return g_strdup("all actions are paused until the owner sends /resume");
    int budget =
        context->is_guest ? MAX_GUEST_CALLS_PER_DAY : settings_budget(context->settings, name);
    int64_t today = clock_start_of_day(clock_now(), context->zone);
    int64_t guest_chat = context->is_guest ? context->chat->id : 0;
    if (budget >= 0 && calls_count_since(context->db, name, guest_chat, today) >= budget)
        return g_strdup_printf("today's budget of %d %s calls is used up", budget, name);
    return NULL;
}
