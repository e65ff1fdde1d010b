#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "memory/day.h"
#include "memory/fact_changes.h"
#include "memory/proposals.h"
#include "memory/undo.h"
#include "store/messages.h"
#include "store/own_words.h"
#include "tools/tool.h"

#include <string.h>

#define MAX_PROPOSALS_PER_TURN 10

/* NULL when the fact does not expire. */
static const char *expiry_of(const cJSON *arguments)
{
    const char *expires = json_text(arguments, "expires");
    return text_is_set(expires) && g_ascii_strcasecmp(expires, "never") != 0 ? expires : NULL;
}

static void add_detail(GString *details, const char *label, const char *text)
{
    g_autofree char *clean = text_is_set(text) ? fact_clean(text, NULL) : NULL;
    if (clean)
        text_append_escaped(details, "- %s: %s\n", label, clean);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autofree char *today = day_of(clock_now(), context->zone);
    const char *expires = expiry_of(context->arguments);
    if (expires && (!day_is_valid(expires) || strcmp(expires, today) < 0))
        return fail(error, "expires must be a real YYYY-MM-DD day, %s (today) or later", today);
    g_autofree char *fact = fact_clean(argument_text(context, "fact"), error);
    if (!fact)
        return false;
    intent->target = g_strdup(fact);
    intent->takes_plan_wording = true;
    intent->summary = g_strdup_printf("remember \"%s\"", fact);
    g_autoptr(GString) details = g_string_new(NULL);
    add_detail(details, "About", argument_text(context, "about"));
    add_detail(details, "In place of", argument_text(context, "replaces"));
    add_detail(details, "Until", expires);
    intent->preview = g_strchomp(text_take(&details));
    return true;
}

static bool owner_said(const ToolContext *context, const char *fact, const char *words)
{
    g_autofree char *request = turn_own_words(context->db, context->turn->id);
    g_autofree char *said = g_strconcat(request, fact, NULL);
    g_auto(GStrv) terms = words_terms(words, FACT_MAX_BYTES);
    return *terms && words_match_all(said, terms);
}

/* The rules vouch for the fact alone. So outside text may neither word a new heading, which the
 * planner would read, nor pick an unrelated fact to remove. */
static void distrust_extras(const ToolContext *context, FactRequest *request)
{
    if (request->about && !facts_know_subject(context->db, context->settings, request) &&
        !owner_said(context, request->text, request->about))
        request->about = NULL;
    FactRequest old = {request->chat, .text = request->replaces, .about = request->about};
    g_autofree char *match =
        old.text ? facts_describe_match(context->db, context->settings, &old, NULL) : NULL;
    const char *own_words = match && strstr(match, ": ") ? strstr(match, ": ") : match;
    g_auto(GStrv) terms = words_keywords(own_words ? own_words : "", FACT_MAX_BYTES);
    if (!words_count(request->text, terms) && !(own_words && owner_said(context, "", own_words)))
        request->replaces = NULL;
}

static char *propose(const ToolContext *context, const FactRequest *request, const char *taint,
                     GError **error)
{
    g_autoptr(GPtrArray) earlier = proposals_of_turn(context->db, request->turn_id);
    if (earlier->len >= MAX_PROPOSALS_PER_TURN) {
        fail(error, "at most %d facts can be proposed at a time", MAX_PROPOSALS_PER_TURN);
        return NULL;
    }
    proposal_add(context->db, &(Proposal){.chat_id = context->chat->id,
                                          .turn_id = request->turn_id,
                                          .fact = (char *)request->text,
                                          .about = (char *)request->about,
                                          .replaces = (char *)request->replaces,
                                          .expires = (char *)request->expires,
                                          .taint = (char *)taint,
                                          .created_at = clock_now()});
    return g_strdup("Proposed, not yet saved. The owner is asked to confirm after your reply.");
}

static char *save(const ToolContext *context, const FactRequest *request, bool should_replace,
                  ToolResult *result, GError **error)
{
    g_autoptr(GPtrArray) edits = facts_save(context->db, context->settings, request, error);
    if (!edits)
        return NULL;
    result->receipt = fact_edits_receipt(edits);
    bool has_replaced = edits->len && !((const FactEdit *)edits->pdata[0])->is_added;
    return g_strdup(
        should_replace && !has_replaced
            ? "Saved, but it replaced nothing. If an old fact is wrong now, call forget."
            : "Saved.");
}

static char *remember(const ToolContext *context, const char *fact, const char *taint,
                      ToolResult *result, GError **error)
{
    const char *about = argument_text(context, "about"), *old = argument_text(context, "replaces");
    g_autofree char *subject = text_is_set(about) ? fact_clean(about, NULL) : NULL;
    g_autofree char *replaces = text_is_set(old) ? fact_clean(old, NULL) : NULL;
    FactRequest request = {context->chat, context->turn->id, fact,
                           subject,       replaces,          expiry_of(context->arguments),
                           taint != NULL};
    if (context->turn->taint)
        distrust_extras(context, &request);
    if (facts_have(context->db, context->settings, &request))
        return g_strdup("That is in memory already.");
    /* Outside a job, a tainted wording gets this far only once the owner has confirmed it. */
    bool is_confirmed = taint && !text_is(context->turn->kind, "job");
    return text_is(context->settings->memory_save, "ask") && !is_confirmed
               ? propose(context, &request, taint, error)
               : save(context, &request, replaces != NULL, result, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autofree char *fact = fact_clean(argument_text(context, "fact"), error);
    if (!fact)
        return false;
    result->text = remember(context, fact, context->intent->taint, result, error);
    return result->text != NULL;
}

const Tool remember_tool = {
    .name = "remember",
    .description = "Save one lasting fact.",
    .planner_hint = "to keep a lasting fact that the owner states, asked or not. A step for each. "
                    "Target: the fact, without the speaker, as \"Lives in Oslo\"; * if part of it "
                    "is hidden. Add forget for one that it replaces.",
    .target_parameter = "fact",
    .parameters = (const ToolParameter[]){{"fact", "string", true},
                                          {"about", "string", false, "If not the speaker"},
                                          {"replaces", "string"},
                                          {"expires", "string"},
                                          {0}},
    /* MEMORY.md follows the commit: see memory/fact_journal.h. */
    .is_transactional = true,
    .effect = EFFECT_FACT,
    .skill_permissions = "memory",
    .job = {true, .words = "remember facts"},
    .undo = memory_undo_turn,
    .inspect = inspect,
    .run = run,
};
