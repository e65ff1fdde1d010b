/* /memory, /inbox, /forget and /notes. */
#include "base/text.h"
#include "base/words.h"
#include "inbox/commands/command.h"
#include "memory/day.h"
#include "memory/fact_changes.h"
#include "memory/facts.h"
#include "memory/forgetting.h"
#include "memory/notes.h"
#include "memory/proposals.h"
#include "store/people.h"

#include <string.h>

/* A few chat messages' worth. */
#define MAX_LIST_BYTES 8000

extern const Tool remember_tool, forget_tool;

static void append_facts(GString *reply, const GPtrArray *facts)
{
    const char *heading = NULL;
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        if (reply->len > MAX_LIST_BYTES) {
            g_string_append_printf(reply, "\nAnd %u more, in " FACTS_FILE ".\n", facts->len - i);
            return;
        }
        if (fact->heading && !text_is(fact->heading, heading))
            text_append_escaped(reply, reply->len ? "\n**%s**\n\n" : "**%s**\n\n", fact->heading);
        heading = fact->heading;
        g_string_append_printf(reply, "%*s", fact->parents ? (int)MIN(fact->depth, 8) : 0, "");
        text_append_escaped(reply, "- %s", fact->text);
        if (fact->expires)
            g_string_append_printf(reply, " (until %s)", fact->expires);
        g_string_append_c(reply, '\n');
    }
}

static GPtrArray *own_proposals(const CommandCall *call)
{
    GPtrArray *waiting = proposals_waiting(call->db);
    for (guint i = waiting->len; i-- > 0;) {
        g_autoptr(Chat) chat = chat_get(call->db, ((Proposal *)waiting->pdata[i])->chat_id);
        if (chat && chat->allowed_at && chat_is_owners(chat, call->settings) &&
            !person_has_chat(call->db, call->settings, call->chat, chat->id))
            g_ptr_array_remove_index(waiting, i);
    }
    return waiting;
}

static char *show_memory(const CommandCall *call, GError **error)
{
    g_autofree char *today = day_today(call->db, call->settings);
    g_autoptr(GPtrArray) facts = facts_load(call->settings, today, error);
    if (!facts)
        return NULL;
    GString *reply = g_string_new(facts->len ? "" : "I remember nothing about you yet.\n");
    append_facts(reply, facts);
    g_autoptr(GPtrArray) waiting = own_proposals(call);
    if (waiting->len)
        g_string_append_printf(reply, "\nWaiting in /inbox: %u.", waiting->len);
    return g_string_free(reply, false);
}

const Command memory_command = {
    .name = "memory", .help = "What I remember about you", .run = show_memory};

/* When no fact has the words, nothing is recorded. */
static GPtrArray *remove_facts(const CommandCall *call, GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(call->db);
    FactRequest request = {call->chat, command_record(call, &forget_tool), call->argument};
    g_autoptr(GPtrArray) removed = facts_forget_words(call->db, call->settings, &request, error);
    return removed && (!removed->len || db_commit(transaction, error)) ? g_steal_pointer(&removed)
                                                                       : NULL;
}

static char *forget(const CommandCall *call, GError **error)
{
    g_auto(GStrv) terms = words_keywords(call->argument, FACT_MAX_BYTES);
    if (!*terms) {
        fail(error, "Say which words to forget, as in /forget door code");
        return NULL;
    }
    g_autoptr(GPtrArray) removed = remove_facts(call, error);
    if (!removed)
        return NULL;
    GString *reply = g_string_new(removed->len ? "Forgot:\n\n" : "No fact has all of those words.");
    g_autoptr(GString) forgotten = g_string_new(NULL);
    for (guint i = 0; i < removed->len; i++) {
        g_autofree char *fact = fact_edit_describe(removed->pdata[i]);
        text_append_escaped(reply, "- %s\n", fact);
        g_string_append_printf(forgotten, "%s\n", fact);
    }
    g_autoptr(GError) problem = NULL;
    g_autofree char *traces =
        forgetting_find(call->db, call->settings, call->chat, terms, forgotten->str, &problem);
    if (problem)
        text_append_escaped(reply, "\n%s\n", problem->message);
    if (traces)
        proposal_add(call->db, &(Proposal){.chat_id = call->chat->id,
                                           .fact = (char *)call->argument,
                                           .traces = traces,
                                           .created_at = clock_now()});
    return g_string_free(reply, false);
}

const Command forget_command = {
    .name = "forget",
    .usage = "<words>",
    .help = "Delete the facts with these words, and offer to erase them everywhere",
    .run = forget,
    .follows_turns = true,
    .runs_unlocked = true};

static char *list_inbox(const GPtrArray *waiting)
{
    GString *reply = g_string_new(NULL);
    for (guint i = 0; i < waiting->len && reply->len < MAX_LIST_BYTES; i++) {
        const Proposal *proposal = waiting->pdata[i];
        g_autofree char *description = proposal_describe(proposal);
        g_string_append_printf(reply, "- **%" G_GINT64_FORMAT "**: %s\n", proposal->id,
                               description);
    }
    int64_t first = ((const Proposal *)waiting->pdata[0])->id;
    g_string_append_printf(reply,
                           "\n%u waiting. Send /inbox yes %" G_GINT64_FORMAT
                           " or /inbox no %" G_GINT64_FORMAT
                           "; \"all\" works in place of a number.",
                           waiting->len, first, first);
    return g_string_free(reply, false);
}

static bool answer_inbox(const CommandCall *call, const GPtrArray *waiting, const char *choice,
                         const char *const *numbers, GString *reply, GError **error)
{
    int64_t turn_id = 0;
    ARRAY_EACH (const Proposal, proposal, waiting) {
        g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, proposal->id);
        bool is_named = g_strv_contains(numbers, number);
        if (!is_named && !g_strv_contains(numbers, "all"))
            continue;
        g_autofree char *description = proposal_describe(proposal);
        if (!is_named && (proposal->taint || proposal->traces) && text_is(choice, "yes")) {
            g_string_append_printf(reply, "- Needs its own /inbox yes %s: %s\n", number,
                                   description);
            continue;
        }
        if (text_is(choice, "yes") && !proposal->traces) {
            turn_id = turn_id ? turn_id : command_record(call, &remember_tool);
            proposal_give_to_turn(call->db, proposal->id, turn_id);
        }
        g_autofree char *outcome =
            proposal_answer(call->db, call->settings, proposal->id, choice, error);
        if (!outcome)
            return false;
        proposal_close_question(call->db, proposal->id, choice);
        g_string_append_printf(reply, "- %s %s\n", outcome, description);
    }
    return reply->len || fail(error, "No waiting proposal has that number; see /inbox.");
}

static char *inbox(const CommandCall *call, GError **error)
{
    g_autoptr(GPtrArray) waiting = own_proposals(call);
    if (waiting->len == 0)
        return g_strdup("The inbox is empty.");
    if (!*call->argument)
        return list_inbox(waiting);
    g_autofree char *lower = g_ascii_strdown(call->argument, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " ,", -1);
    if (!words[1] || !(text_is(words[0], "yes") || text_is(words[0], "no"))) {
        fail(error, "Send /inbox yes or /inbox no, followed by numbers or \"all\".");
        return NULL;
    }
    g_autoptr(GString) reply = g_string_new(NULL);
    return answer_inbox(call, waiting, words[0], (const char *const *)words + 1, reply, error)
               ? text_take(&reply)
               : NULL;
}

const Command inbox_command = {.name = "inbox",
                               .usage = "[yes|no <n>]",
                               .help = "Review the facts that I proposed",
                               .run = inbox,
                               .way_back = "Tell me what to remember or forget.",
                               .runs_unlocked = true};

static char *show_notes(const CommandCall *call, GError **error)
{
    g_autofree char *today = day_today(call->db, call->settings);
    g_autofree char *day = day_parse(call->argument, today, error);
    g_autoptr(GPtrArray) lines =
        day ? notes_read(call->db, call->settings, call->chat, day, error) : NULL;
    if (!lines)
        return NULL;
    if (lines->len == 0)
        return g_strdup_printf("There are no notes for %s.", day);
    GString *reply = g_string_new(NULL);
    g_string_printf(reply, "**%s**\n\n", day);
    guint shown = 0;
    for (; shown < lines->len && reply->len < MAX_LIST_BYTES; shown++) {
        const NoteLine *line = lines->pdata[shown];
        text_append_escaped(reply, "- %s\n", line->text + strspn(line->text, "-*# "));
    }
    if (shown < lines->len)
        g_string_append_printf(reply, "\nAnd %u more, in state/notes/%s.md.", lines->len - shown,
                               day);
    return g_string_free(reply, false);
}

const Command notes_command = {.name = "notes",
                               .usage = "[day]",
                               .help = "The log of today, yesterday or YYYY-MM-DD",
                               .run = show_notes};
