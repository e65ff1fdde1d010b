#include "base/clock.h"
#include "base/text.h"
#include "memory/day.h"
#include "memory/notes.h"
#include "store/erasures.h"
#include "tools/tool.h"

#define OPENING_LINE_TOKENS 30

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autofree char *today = day_of(clock_now(), context->zone);
    intent->target = day_parse(argument_text(context, "date"), today, error);
    intent->summary = g_strconcat("read the notes of ", intent->target, NULL);
    return intent->target != NULL;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(GPtrArray) lines =
        notes_read(context->db, context->settings, context->chat, context->intent->target, error);
    if (!lines)
        return false;
    if (lines->len == 0) {
        result->text = g_strdup_printf("There are no notes for %s.", context->intent->target);
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    guint left_out = lines->len;
    for (size_t tokens = OPENING_LINE_TOKENS; left_out > 0; left_out--) {
        const NoteLine *line = lines->pdata[left_out - 1];
        tokens += text_tokens(line->text) + 1;
        if (text->len && tokens > context->result_tokens)
            break;
        g_string_prepend(g_string_prepend_c(text, '\n'), line->text);
        erasure_tie_turn(context->db, context->call_id, line->turn_id);
    }
    result->text = left_out ? g_strdup_printf("(%u earlier lines did not fit; search_history finds "
                                              "them.)\n%s",
                                              left_out, text->str)
                            : text_take(&text);
    /* The actions in it were worded by the model, perhaps after reading a page. */
    result->taint = g_strconcat("the notes of ", context->intent->target, NULL);
    return true;
}

const Tool recall_notes_tool = {
    .name = "recall_notes",
    .description = "Get a day's log.",
    .parameters = (const ToolParameter[]){{"date", "string"}, {0}},
    .is_transactional = true,
    .effect = EFFECT_LOOK,
    .skill_permissions = "memory",
    .inspect = inspect,
    .run = run,
};
