#include "turn/footnotes.h"

#include "base/text.h"
#include "calls/question.h"
#include "schedule/reminder_claims.h"
#include "schedule/schedule.h"
#include "store/messages.h"

#include <string.h>

#define MAX_REFUSALS_SHOWN 3
#define MAX_RECEIPTS_SHOWN 12
#define MAX_RECEIPT_BYTES 400

bool footnotes_tool_backs(const Tool *tool, const Claim *claim)
{
    return claim->effects & 1U << (tool->delivers ? EFFECT_MESSAGE : tool->effect);
}

static bool is_backed(const Claim *claim, const GPtrArray *calls)
{
    ARRAY_EACH (const Call, call, calls) {
        const Tool *tool = toolbox_built_in(call->tool);
        /* An MCP tool could have done anything. */
        if (call->state == CALL_DONE && (!tool || footnotes_tool_backs(tool, claim)))
            return true;
    }
    return false;
}

/* "Did you save it?" is rightly answered from an earlier turn's calls. */
static bool asks_about_the_past(const ToolContext *context)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(context->db, context->turn->id);
    const Message *last = messages->len ? messages->pdata[messages->len - 1] : NULL;
    return last &&
           g_regex_match_simple("^\\W*(did|have|has|was|what|where|when|which|why|thanks?)\\b",
                                last->text, G_REGEX_CASELESS, 0);
}

const Claim *footnotes_false_claim(const ToolContext *context, const char *reply)
{
    g_autoptr(GPtrArray) claims = claims_find(reply);
    if (claims->len == 0)
        return NULL;
    g_autoptr(GPtrArray) calls = asks_about_the_past(context)
                                     ? calls_latest(context->db, context->chat->id)
                                     : calls_of_turn(context->db, context->turn->id);
    g_autoptr(GPtrArray) reminders =
        schedule_seen_by(context->db, context->settings, context->chat->id, context->is_guest);
    ARRAY_EACH (const Claim, claim, claims) {
        bool is_stored =
            g_str_has_prefix(claim->what, "set") && reminders_match_claim(reminders, reply);
        if (!is_stored && !is_backed(claim, calls))
            return claim;
    }
    return NULL;
}

G_GNUC_PRINTF(2, 3)
static void add_note(GString *notes, const char *format, ...)
{
    g_autofree char *plain = TEXT_FORMATTED(format);
    g_autofree char *escaped = text_as_markdown(plain);
    if (!strstr(notes->str, escaped))
        g_string_append_printf(notes, "\n\n%s", escaped);
}

static void add_refusal(GString *notes, const Pipeline *pipeline, const Call *call)
{
    g_autofree char *why = question_why_left_out(pipeline, call);
    if (call->state == CALL_REFUSED)
        add_note(notes, "⛔ I did not %s: %s.", call->summary, call->verdict);
    else if (text_is(pipeline->turn->kind, "job"))
        add_note(notes, "⛔ This job tried to %s, which is not among its permissions.",
                 call->summary);
    else if (strstr(call->verdict, "at most"))
        add_note(notes, "I left some pages unread, since %s. Ask me to go on.", call->verdict);
    else
        add_note(notes, "I did not %s: %s. If you want it, tell me directly.", call->summary, why);
}

/* A line for each change, and one hint at /undo for them all. */
static void add_receipts(GString *notes, const Pipeline *pipeline, const GPtrArray *calls)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    gssize undoable_end = -1;
    guint count = 0;
    ARRAY_EACH (const Call, call, calls) {
        const Tool *tool = toolbox_find(pipeline->toolbox, call->tool);
        bool is_sent = call->state == CALL_DONE && call->is_effect && call->goes_out && tool &&
                       tool->effect != EFFECT_FETCH && tool->effect != EFFECT_LOOK;
        /* A job's command is the very one that the owner allowed, so it is no news. */
        if (is_sent && tool->effect == EFFECT_COMMAND && text_is(pipeline->turn->kind, "job"))
            is_sent = false;
        if (!tool || !call_has_run(call) || !(call->receipt || is_sent))
            continue;
        g_autofree char *plain = call->receipt ? text_one_line(call->receipt, MAX_RECEIPT_BYTES)
                                               : g_strconcat("✓ Done: ", call->summary, NULL);
        g_autofree char *line = text_as_markdown(plain);
        /* The same reminder set twice is one reminder. */
        bool is_twin = tool->effect == EFFECT_REMINDER && strstr(lines->str, line);
        if (is_twin || ++count > MAX_RECEIPTS_SHOWN)
            continue;
        text_append_item(lines, "\n", line);
        if (call->receipt && (call->is_undoable || tool->changes_workspace))
            undoable_end = (gssize)lines->len;
    }
    if (undoable_end >= 0 && !pipeline->context.is_guest)
        g_string_insert(lines, undoable_end, " · /undo");
    if (count > MAX_RECEIPTS_SHOWN)
        g_string_append_printf(lines, "\n… and %u more: /why", count - MAX_RECEIPTS_SHOWN);
    if (count)
        g_string_append_printf(notes, "\n\n%s", lines->str);
}

char *footnotes_for(const Pipeline *pipeline, const char *reply)
{
    const ToolContext *context = &pipeline->context;
    GString *notes = g_string_new(NULL);
    g_autoptr(GPtrArray) calls = calls_of_turn(context->db, pipeline->turn->id);
    int refusals = 0;
    ARRAY_EACH (const Call, call, calls) {
        bool is_refused =
            (call->state == CALL_SKIPPED && !call->is_offered) || call->state == CALL_REFUSED;
        if (call->state == CALL_INTERRUPTED && call->is_effect)
            add_note(notes, "⚠ I was interrupted while trying to %s, and did not run it again.%s",
                     call->summary, call->goes_out ? " It may or may not have gone." : "");
        else if (is_refused && !context->is_guest && refusals++ < MAX_REFUSALS_SHOWN)
            add_refusal(notes, pipeline, call);
        /* No model reports on an offer that the owner took. */
        else if (call->is_offered && (call->state == CALL_INVALID || call->state == CALL_FAILED))
            add_note(notes, "⚠ I could not %s. Ask me again.", call->summary);
    }
    if (refusals > MAX_REFUSALS_SHOWN)
        add_note(notes, "/why lists all %d calls that were left out.", refusals);
    const Claim *claim = footnotes_false_claim(context, reply);
    if (claim)
        add_note(notes, "⚠ Despite the above, I did not %s.", claim->what);
    /* A job that has nothing to say would otherwise write at every run. */
    if (*reply || !text_is(pipeline->turn->kind, "job"))
        add_receipts(notes, pipeline, calls);
    return g_string_free(notes, false);
}
