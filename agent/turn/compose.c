#include "turn/compose.h"

#include "base/clock.h"
#include "base/text.h"
#include "memory/facts.h"
#include "memory/recall.h"
#include "net/url.h"
#include "safety/fence.h"
#include "skills/skills.h"
#include "store/own_words.h"
#include "turn/history.h"
#include "turn/model.h"
#include "turn/situation.h"
#include "turn/soul.h"
#include "turn/transcript.h"

/* Every token is paid for in every request, so a large window is not filled for its own sake. */
#define MAX_FACT_TOKENS 4000
#define MAX_PLANNER_FACT_TOKENS 100
#define MAX_REQUEST_TOKENS 24000
#define MAX_RESULT_TOKENS 8000
#define MIN_RESULT_TOKENS 200
#define MAX_CALLS_TOKENS 48000
#define MAX_FILES_TOKENS 150
#define MAX_RECALL_TOKENS 500
#define FRAMING_TOKENS 120 /* The chat template, and the tags around a result. */

size_t compose_request_tokens(Db *db, const Settings *settings)
{
    return MIN(model_input_tokens(db, settings) / 6, MAX_REQUEST_TOKENS);
}

size_t compose_tool_tokens(Db *db, const Settings *settings)
{
    return model_input_tokens(db, settings) / 2;
}

size_t compose_result_tokens(Db *db, const Settings *settings)
{
    return MIN(model_input_tokens(db, settings) / 5, MAX_RESULT_TOKENS);
}

char *compose_memory(const ToolContext *context, const char *request, bool is_for_planner,
                     size_t max_tokens, bool *is_whole, GError **error)
{
    if (context->is_guest)
        return g_strdup("");
    g_autofree char *today = clock_format(clock_now(), context->zone, "%F");
    return facts_for_prompt(context->settings,
                            &(FactsQuery){today, request, max_tokens, is_for_planner, is_whole},
                            error);
}

bool compose_background(Prompt *prompt, const ToolContext *context, const char *request,
                        bool is_for_planner, size_t budget_tokens, GError **error)
{
    const Settings *settings = context->settings;
    g_autofree char *soul = soul_text(settings, context->is_guest, is_for_planner,
                                      prompt_room(prompt, budget_tokens) / 2, error);
    if (!soul)
        return false;
    g_string_prepend(prompt->system, soul);

    size_t max_tokens = MIN(prompt_room(prompt, budget_tokens) / 4,
                            is_for_planner ? MAX_PLANNER_FACT_TOKENS : MAX_FACT_TOKENS);
    bool is_whole = false;
    g_autofree char *facts =
        compose_memory(context, request, is_for_planner, max_tokens, &is_whole, error);
    if (!facts)
        return false;
    /* A selection changes with each request, and would spoil the cache of the system prompt. */
    if (is_whole && *facts) {
        g_autofree char *fenced = fence_text(facts);
        g_string_append_printf(prompt->system, "\n# === MEMORY.md ===\n%s\n", fenced);
    } else
        prompt_add_tagged(prompt, "chat_memory", facts);
    return true;
}

void compose_time(Prompt *prompt, const ToolContext *context)
{
    g_autofree char *now = clock_format(clock_now(), context->zone, "%A %F %H:%M");
    prompt_add(prompt, 0, "<chat_now>%s, %s</chat_now>\n", now,
               g_time_zone_get_identifier(context->zone));
}

static void add_skills(Prompt *prompt, const ToolContext *context, size_t budget_tokens)
{
    g_autofree char *skills =
        skills_for_prompt(context->db, context->settings, context->is_guest, budget_tokens / 6);
    g_autofree char *fenced = fence_text(skills ? skills : "");
    if (skills)
        g_string_append_printf(prompt->system, "\n# === Skills ===\n%s\n", fenced);
}

static void add_job(Prompt *prompt, const Turn *turn, size_t max_tokens)
{
    g_autofree char *request = fence_text(turn->request);
    g_autofree char *permissions = fence_text(turn->plan ? turn->plan : "[]");
    prompt_add(prompt, 0,
               "<chat_new>\n<chat_message from=\"scheduled job\">%s</chat_message>\n</chat_new>\n"
               "<chat_note>Do this job now. Say SKIP_REPLY if the owner need hear nothing. Besides "
               "reading, it may do only this: %s</chat_note>\n",
               request, permissions);
    if (!turn->input)
        return;
    const char *source = turn->taint ? turn->taint : "a watched page";
    g_autofree char *clipped = text_clip_tokens(turn->input, max_tokens);
    g_autofree char *fenced = fence_untrusted(source, clipped);
    prompt_add(prompt, 0, "%s\n", fenced);
    prompt_taint(prompt, source);
}

/* The request comes first in importance, then the calls that its turn has made so far. */
static Prompt *compose_request(const Pipeline *pipeline, const GPtrArray *messages, size_t room,
                               GStrvBuilder *links)
{
    const ToolContext *context = &pipeline->context;
    const Turn *turn = pipeline->turn;
    g_autoptr(GPtrArray) calls = calls_of_turn(context->db, turn->id);
    size_t request_tokens = MIN(room * 2 / 3, MAX_REQUEST_TOKENS);
    Prompt *prompt = prompt_new();
    compose_time(prompt, context);
    if (text_is(turn->kind, "job"))
        add_job(prompt, turn, request_tokens);
    else
        transcript_add_new(prompt, context, messages, request_tokens,
                           calls->len ? ((Call *)calls->pdata[0])->at : NEVER, links);
    if (turn->is_plan_approved) {
        g_autofree char *order =
            g_strconcat("The owner approved this plan. Carry it out: ", turn->plan, NULL);
        prompt_add_tagged(prompt, "chat_note", order);
    }
    transcript_add_calls(prompt, calls, MIN(prompt_room(prompt, room) * 2 / 3, MAX_CALLS_TOKENS));
    if (pipeline->approved_image)
        g_ptr_array_add(prompt->images, g_bytes_ref(pipeline->approved_image));
    return prompt;
}

/* Puts it before all else. Past its budget it is folded after the reply, so more may be shown.
 * Returns the oldest message that it shows, or 0. */
static int64_t add_history(Prompt *prompt, const ToolContext *context, size_t budget_tokens,
                           size_t room, GStrvBuilder *links)
{
    guint cap = (guint)context->settings->max_history_messages;
    conversation_catch_up(context->db, context->chat);
    g_autoptr(History) history = history_load(context, budget_tokens, MIN(2 * budget_tokens, room));
    guint first = history_start_for(history, cap), count = history->items->len;
    if (cap == 0 || (count == 0 && !history->summary && !history->has_gap))
        return 0;
    g_autoptr(Prompt) shown = prompt_new();
    prompt_add(shown, 0, "<chat_history>\n");
    history_show(history, first, count, shown);
    prompt->stable_pieces = shown->pieces->len;
    prompt_add(shown, 0, "</chat_history>\n");
    prompt_insert(prompt, 0, shown);
    int64_t oldest = 0;
    for (guint i = first; i < count; i++) {
        const HistoryItem *item = &g_array_index(history->items, HistoryItem, i);
        g_strv_builder_addv(links, (const char **)item->links);
        oldest = oldest ? oldest : item->piece.message_id;
    }
    return oldest;
}

static void add_recalled(Prompt *prompt, const ToolContext *context, const char *words,
                         int64_t shown_from, size_t max_tokens)
{
    g_autoptr(GPtrArray) passages =
        recall_passages(context->db, context->settings,
                        &(RecallQuery){context->chat, words, context->zone, context->turn->id,
                                       shown_from, max_tokens});
    ARRAY_EACH (const Passage, passage, passages) {
        g_autofree char *fenced = passage->taint ? fence_untrusted(passage->taint, passage->line)
                                                 : fence_text(passage->line);
        prompt_add(prompt, passage->message_id, "<chat_recalled>%s</chat_recalled>\n", fenced);
        prompt_taint(prompt, passage->taint);
    }
}

Prompt *compose_answer(Pipeline *pipeline, Composing *composing, GError **error)
{
    ToolContext *context = &pipeline->context;
    const Turn *turn = pipeline->turn;
    g_autofree char *listing = json_print(pipeline->toolbox->listing);
    size_t budget = model_input_tokens(context->db, context->settings);
    budget -= MIN(budget, text_tokens(listing) + FRAMING_TOKENS);
    g_autoptr(GPtrArray) messages = messages_of_turn(context->db, turn->id);
    g_autofree char *words = turn_own_words(context->db, turn->id);
    const char *subject = turn->request ? turn->request : words;

    g_autoptr(Prompt) prompt = prompt_new();
    situation_add_rules(prompt, context);
    add_skills(prompt, context, budget);
    if (!compose_background(prompt, context, subject, false, budget, error))
        return NULL;

    g_autoptr(GStrvBuilder) links = g_strv_builder_new();
    g_autoptr(Prompt) request =
        compose_request(pipeline, messages, prompt_room(prompt, budget), links);
    prompt_add_tagged(request, "chat_note", composing->note);
    size_t before_request = prompt_room(request, budget);
    if (!text_is(turn->kind, "job")) {
        size_t after_system = budget - MIN(budget, text_tokens(prompt->system->str));
        composing->history_tokens = MIN(after_system / 2, HISTORY_MAX_TOKENS);
        int64_t shown_from = add_history(prompt, context, composing->history_tokens,
                                         prompt_room(prompt, before_request) * 2 / 3, links);
        add_recalled(prompt, context, words, shown_from,
                     MIN(prompt_room(prompt, before_request) / 4, MAX_RECALL_TOKENS));
    }
    situation_add_files(prompt, context, subject, turn->taint || prompt->taint || request->taint,
                        MIN(prompt_room(prompt, before_request) / 8, MAX_FILES_TOKENS));
    prompt_insert(prompt, prompt->pieces->len, request);

    pipeline_taint(pipeline, prompt->taint);
    /* The call, its tags and what is left of earlier ones need room too, or a page loses its end.
     */
    context->result_tokens =
        CLAMP(prompt_room(prompt, budget) * 2 / 3, MIN_RESULT_TOKENS, MAX_RESULT_TOKENS);
    g_strfreev(pipeline->typed_urls);
    pipeline->typed_urls = url_find_all(words);
    g_strfreev(pipeline->received_links);
    pipeline->received_links = g_strv_builder_end(links);
    return g_steal_pointer(&prompt);
}
