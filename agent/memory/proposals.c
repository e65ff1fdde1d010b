#include "memory/proposals.h"

#include "base/clock.h"
#include "base/text.h"
#include "memory/fact_changes.h"
#include "memory/forgetting.h"

char *proposal_wording(const Proposal *proposal)
{
    if (proposal->traces)
        return g_strdup_printf("Erase \"%s\" from all messages and records", proposal->fact);
    return g_strconcat(proposal->about ? proposal->about : "", proposal->about ? ": " : "",
                       proposal->fact, proposal->replaces ? " In place of: " : NULL,
                       proposal->replaces, NULL);
}

char *proposal_describe(const Proposal *proposal)
{
    if (proposal->traces)
        return forgetting_describe(proposal->traces);
    g_autofree char *plain = proposal_wording(proposal);
    g_autofree char *fact = text_as_markdown(plain);
    GString *text = g_string_new(fact);
    if (proposal->expires)
        g_string_append_printf(text, " (until %s)", proposal->expires);
    if (proposal->taint) {
        g_autofree char *line = text_one_line(proposal->taint, 200);
        text_append_escaped(text, " ⚠ Proposed after reading %s, so it may not come from you.",
                            line);
    }
    return g_string_free(text, false);
}

bool proposals_next_question(Db *db, const Chat *chat, Question *out)
{
    g_autoptr(Proposal) proposal = proposal_take_unasked(db, chat->id);
    if (!proposal)
        return false;
    g_autofree char *description = proposal_describe(proposal);
    *out = (Question){.chat_id = chat->id,
                      .kind = "memory",
                      .subject_id = proposal->id,
                      .text =
                          g_strconcat(proposal->traces ? "" : "Remember this? ", description, NULL),
                      .choices = proposal->traces ? "yes no" : "yes no later",
                      .asked_at = clock_now()};
    return true;
}

/* The file comes first: if the store is never told, a second yes finds the fact there. */
static bool save(Db *db, const Settings *settings, const Proposal *proposal, GError **error)
{
    g_autoptr(Chat) chat = chat_get(db, proposal->chat_id);
    if (!chat)
        return db_check(db, error) && fail(error, "its chat is gone");
    FactRequest request = {chat,
                           proposal->turn_id,
                           proposal->fact,
                           proposal->about,
                           proposal->replaces,
                           proposal->expires,
                           proposal->taint != NULL};
    g_autoptr(GPtrArray) edits = facts_save(db, settings, &request, error);
    if (!edits)
        return false;
    proposal_mark_saved(db, proposal->id);
    return true;
}

static char *answer_erasure(Db *db, const Proposal *proposal, bool is_yes, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    if (is_yes)
        forgetting_begin(db, proposal->traces);
    proposal_drop(db, proposal->id);
    return db_commit(transaction, error) ? g_strdup(is_yes ? "Erased." : "OK, those stay.") : NULL;
}

char *proposal_answer(Db *db, const Settings *settings, int64_t id, const char *choice,
                      GError **error)
{
    g_autoptr(Proposal) proposal = proposal_get(db, id);
    if (!proposal || proposal->state == PROPOSAL_DROPPED)
        return g_strdup("Not saved: that proposal is no longer in the inbox.");
    if (proposal->state == PROPOSAL_SAVED)
        return g_strdup("That is saved already; /forget removes it.");
    if (proposal->traces && (text_is(choice, "yes") || text_is(choice, "no")))
        return answer_erasure(db, proposal, text_is(choice, "yes"), error);
    if (text_is(choice, "yes"))
        return save(db, settings, proposal, error) ? g_strdup("Saved to memory.") : NULL;
    if (!text_is(choice, "no"))
        return g_strdup("Kept for later: see /inbox.");
    proposal_drop(db, id);
    return g_strdup("Not saved.");
}
