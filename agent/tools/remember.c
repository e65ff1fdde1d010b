#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "memory/day.h"
#include "memory/facts.h"
#include "memory/proposals.h"
#include "memory/undo.h"
#include "store/guest_notes.h"
#include "tools/tool.h"

#include <string.h>

#define MAX_GUEST_NOTES 100
#define MAX_PROPOSALS_PER_TURN 10

/* NULL when the fact does not expire. */
static const char *expiry_of(const cJSON *arguments)
{
    const char *expires = json_text(arguments, "expires");
    return text_is_set(expires) && g_ascii_strcasecmp(expires, "never") != 0 ? expires : NULL;
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    bool removes = json_bool(arguments, "remove");
    if (removes && !context->is_guest)
        return fail(error, "only the owner removes facts; tell them to send /forget and its words");
    g_autofree char *today = day_of(clock_now(), context->zone);
    const char *expires = expiry_of(arguments);
    if (expires && (!day_is_valid(expires) || strcmp(expires, today) < 0))
        return fail(error, "expires must be a real YYYY-MM-DD day, %s (today) or later", today);
    g_autofree char *fact = fact_clean(json_text(arguments, "fact"), error);
    if (!fact)
        return false;
    g_autofree char *markdown = text_as_markdown(fact);
    intent->summary = g_strdup_printf("%s \"%s\"", removes ? "strike" : "remember", fact);
    intent->preview = g_strconcat(markdown, expires ? " (until " : NULL, expires, ")", NULL);
    return true;
}

static char *propose(const ToolContext *context, Proposal *proposal, const char *today,
                     GError **error)
{
    g_autoptr(GPtrArray) facts = facts_load(context->settings, today, error);
    if (!facts)
        return NULL;
    if (facts_include(facts, proposal->fact, proposal->expires))
        return g_strdup("That is in memory already.");
    g_autoptr(GPtrArray) earlier = proposals_of_turn(context->db, proposal->turn_id);
    if (earlier->len >= MAX_PROPOSALS_PER_TURN) {
        fail(error, "at most %d facts can be proposed at a time", MAX_PROPOSALS_PER_TURN);
        return NULL;
    }
    int64_t id = proposal_add(context->db, proposal);
    if (text_is(context->settings->memory_save, "auto") && !proposal->taint)
        return proposal_answer(context->db, context->settings, id, "yes", error);
    return g_strdup("Proposed, not yet saved. The owner is asked to confirm after your reply.");
}

static char *add_note(const ToolContext *context, const GPtrArray *notes, const GuestNote *note,
                      GError **error)
{
    if (notes->len >= MAX_GUEST_NOTES) {
        fail(error, "this chat has its %d notes; remove one first", MAX_GUEST_NOTES);
        return NULL;
    }
    guest_note_add(context->db, note);
    return g_strdup("Added to this chat's notes.");
}

/* The note with just these words, else the only one that has them all. */
static char *strike_note(const ToolContext *context, const GPtrArray *notes, const char *text,
                         GError **error)
{
    g_auto(GStrv) terms = words_terms(text, FACT_MAX_BYTES);
    g_autofree char *wanted = text_fold(text);
    int64_t id = 0;
    guint matches = 0;
    for (guint i = 0; i < notes->len; i++) {
        const GuestNote *note = notes->pdata[i];
        g_autofree char *folded = text_fold(note->text);
        if (text_is(folded, wanted)) {
            id = note->id;
            matches = 1;
            break;
        }
        if (*terms && words_match_all(note->text, terms)) {
            id = note->id;
            matches++;
        }
    }
    if (matches != 1) {
        fail(error, "%u notes match; give the whole text of one", matches);
        return NULL;
    }
    guest_note_remove(context->db, id);
    return g_strdup("Removed from this chat's notes.");
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                G_GNUC_UNUSED const Intent *intent, ToolResult *result, GError **error)
{
    g_autofree char *fact = fact_clean(json_text(arguments, "fact"), error);
    if (!fact)
        return false;
    int64_t now = clock_now();
    g_autofree char *today = day_of(now, context->zone);
    char *expires = (char *)expiry_of(arguments);
    if (!context->is_guest) {
        Proposal proposal = {.chat_id = context->chat->id,
                             .turn_id = context->turn->id,
                             .fact = fact,
                             .expires = expires,
                             .taint = context->turn->taint,
                             .created_at = now};
        result->text = propose(context, &proposal, today, error);
        return result->text != NULL;
    }
    guest_notes_expire(context->db, today);
    g_autoptr(GPtrArray) notes = guest_notes_list(context->db, context->chat->id, today);
    GuestNote note = {
        .chat_id = context->chat->id, .text = fact, .expires = expires, .created_at = now};
    result->text = json_bool(arguments, "remove") ? strike_note(context, notes, fact, error)
                                                  : add_note(context, notes, &note, error);
    return result->text != NULL;
}

const Tool remember_tool = {
    .name = "remember",
    .description = "Save one lasting fact about the owner to memory.",
    .planner_hint = "to remember a fact.",
    .guest_description = "Add one item to this chat's notes, or remove one.",
    .parameters = (const ToolParameter[]){{"fact", "string", true},
                                          {"expires", "string", false, "YYYY-MM-DD, if temporary"},
                                          {"remove", "boolean"},
                                          {0}},
    /* MEMORY_SAVE=auto also writes MEMORY.md, but doing that again changes nothing. */
    .is_transactional = true,
    .effect = EFFECT_FACT,
    .skill_permissions = "memory",
    .job = {true},
    .undo = memory_undo_turn,
    .inspect = inspect,
    .run = run,
};
