#include "turn/history.h"

#include "base/text.h"
#include "safety/fence.h"
#include "turn/transcript.h"

#define MAX_ENTRIES 2000

static void item_clear(void *data)
{
    HistoryItem *item = data;
    g_free(item->piece.text);
    g_free(item->taint);
    g_strfreev(item->links);
}

void history_free(History *history)
{
    g_clear_pointer(&history->summary, summary_free);
    g_array_unref(history->items);
    g_free(history);
}

static bool render(const ToolContext *context, const ConversationEntry *entry, size_t budget_tokens,
                   HistoryItem *item)
{
    g_autoptr(Prompt) shown = prompt_new();
    g_autoptr(GStrvBuilder) links = g_strv_builder_new();
    g_autoptr(Message) message =
        entry->message_id ? message_get(context->db, entry->message_id) : NULL;
    g_autoptr(Call) call = entry->call_id ? call_get(context->db, entry->call_id) : NULL;
    if (message) {
        transcript_add_message(shown, context, message, budget_tokens / 2);
        transcript_add_links(links, message);
    } else if (call) {
        size_t share = budget_tokens * 2 / 5 / (size_t)MAX(entry->calls_in_turn, 1);
        transcript_add_past_call(shown, context->db, call, MIN(share, budget_tokens / 6));
    } else {
        return false;
    }
    Piece piece = g_array_index(shown->pieces, Piece, 0);
    piece.text = g_strdup(piece.text);
    *item = (HistoryItem){entry->id,
                          entry->turn_id,
                          piece,
                          g_strdup(shown->taint),
                          text_tokens(piece.text),
                          entry->shows_messages,
                          g_strv_builder_end(links)};
    return true;
}

static char *render_summary(const Summary *summary)
{
    g_autofree char *fenced =
        summary->taint ? fence_untrusted(summary->taint, summary->text) : fence_text(summary->text);
    return g_strconcat("<chat_summary>", fenced, "</chat_summary>\n", NULL);
}

History *history_load(const ToolContext *context, size_t budget_tokens, size_t max_tokens)
{
    History *history = g_new(History, 1);
    *history = (History){conversation_summary(context->db, context->chat, context->is_guest),
                         g_array_new(false, false, sizeof(HistoryItem))};
    g_array_set_clear_func(history->items, item_clear);
    Summary *summary = history->summary;
    if (summary) {
        /* It may have been written for a larger window. */
        g_autofree char *whole = summary->text;
        summary->text = text_clip_tokens(whole, budget_tokens / 2);
        g_autofree char *text = render_summary(summary);
        history->tokens = text_tokens(text);
    }
    g_autoptr(GPtrArray) entries =
        conversation_entries(context->db, context->chat, context->is_guest,
                             summary ? summary->through_id : 0, MAX_ENTRIES);
    history->has_gap = entries->len == MAX_ENTRIES;
    for (guint i = entries->len; i-- > 0;) {
        HistoryItem item;
        if (!render(context, entries->pdata[i], budget_tokens, &item))
            continue;
        if (history->tokens + item.tokens > max_tokens) {
            item_clear(&item);
            history->has_gap = true;
            break;
        }
        history->tokens += item.tokens;
        g_array_prepend_val(history->items, item);
    }
    return history;
}

guint history_start_for(const History *history, guint max_messages)
{
    guint first = history->items->len;
    for (guint count = 0; first > 0 && count < max_messages; first--)
        count += g_array_index(history->items, HistoryItem, first - 1).piece.message_id != 0;
    return first;
}

void history_show(const History *history, guint first, guint end, Prompt *prompt)
{
    const Summary *summary = history->summary;
    if (summary) {
        prompt_add_piece(prompt, (Piece){render_summary(summary), .summary_id = summary->id});
        prompt_taint(prompt, summary->taint);
    }
    if (history->has_gap || first > 0)
        prompt_add(prompt, 0, "<chat_note>Earlier messages are left out here.</chat_note>\n");
    for (guint i = first; i < end; i++) {
        const HistoryItem *item = &g_array_index(history->items, HistoryItem, i);
        Piece piece = item->piece;
        piece.text = g_strdup(piece.text);
        prompt_add_piece(prompt, piece);
        prompt_taint(prompt, item->taint);
    }
}
