#include "turn/footnotes.h"

#include "base/text.h"
#include "schedule/reminder_claims.h"
#include "schedule/schedule.h"
#include "store/messages.h"

#include <string.h>

#define MAX_REFUSALS_SHOWN 3

bool footnotes_tool_backs(const Tool *tool, const Claim *claim)
{
    return claim->effects & 1U << (tool->delivers ? EFFECT_MESSAGE : tool->effect);
}

static bool is_backed(const Claim *claim, const GPtrArray *calls)
{
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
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
    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];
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
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *plain = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = text_as_markdown(plain);
    if (!strstr(notes->str, escaped))
        g_string_append_printf(notes, "\n\n%s", escaped);
}

static void add_refusal(GString *notes, const Turn *turn, const Call *call)
{
    if (call->state == CALL_REFUSED)
        add_note(notes, "⛔ I did not %s: %s.", call->summary, call->verdict);
    else if (text_is(turn->kind, "job"))
        add_note(notes, "⛔ This job tried to %s, which is not among its permissions.",
                 call->summary);
    else
        add_note(notes,
                 "⛔ I did not %s: the idea came up after reading %s, and your own words do not ask "
                 "for it. If you want it, tell me directly and name the file, address or command.",
                 call->summary, call->turn_taint);
}

char *footnotes_for(const Pipeline *pipeline, const char *reply)
{
    const ToolContext *context = &pipeline->context;
    GString *notes = g_string_new(NULL);
    g_autoptr(GPtrArray) calls = calls_of_turn(context->db, pipeline->turn->id);
    bool is_unreported = !*reply && !context->is_guest && !text_is(pipeline->turn->kind, "job");
    int refusals = 0;
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        bool is_refused = call->state == CALL_SKIPPED || call->state == CALL_REFUSED;
        if (call->state == CALL_DONE && call->receipt) {
            if (!strstr(reply, call->receipt))
                add_note(notes, "%s", call->receipt);
        } else if (call->state == CALL_DONE && call->is_effect && is_unreported)
            add_note(notes, "Done: %s.", call->summary);
        else if (call->state == CALL_INTERRUPTED && call->is_effect)
            add_note(notes, "⚠ I was interrupted while trying to %s, and did not run it again.",
                     call->summary);
        else if (is_refused && !context->is_guest && refusals++ < MAX_REFUSALS_SHOWN)
            add_refusal(notes, pipeline->turn, call);
    }
    if (refusals > MAX_REFUSALS_SHOWN)
        add_note(notes, "/why lists all %d refused calls.", refusals);
    const Claim *claim = footnotes_false_claim(context, reply);
    if (claim)
        add_note(notes, "⚠ Despite the above, I did not %s.", claim->what);
    return g_string_free(notes, false);
}
