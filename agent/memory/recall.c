#include "memory/recall.h"

#include "base/text.h"
#include "base/words.h"
#include "memory/ranking.h"
#include "store/people.h"
#include "store/search_index.h"

#define MAX_TERMS 8
#define MAX_HITS 8
#define EFFORT 50
#define MAX_PASSAGES 5

typedef struct {
    Db *db;
    const Settings *settings;
    const RecallQuery *query;
    GStrv terms;
    GPtrArray *passages;
    size_t tokens;
} Recall;

static void passage_free(void *data)
{
    g_free(((Passage *)data)->line);
    g_free(data);
}

/* Asking the same thing again must not recall only the asking. */
static bool adds_words(const Recall *recall, const FoundMessage *message)
{
    g_auto(GStrv) words = words_keywords(message->text, 100);
    return !words_match_all(recall->query->words, words);
}

static void consider(Recall *recall, const FoundMessage *message, guint shared_terms)
{
    const RecallQuery *query = recall->query;
    for (guint i = 0; i < recall->passages->len; i++)
        if (((const Passage *)recall->passages->pdata[i])->message_id == message->id)
            return;
    if (recall->passages->len == MAX_PASSAGES || message->expires_at ||
        !adds_words(recall, message))
        return;
    bool is_own = !message->taint &&
                  person_has_chat(recall->db, recall->settings, query->chat, message->chat_id);
    /* Outside text taints the turn, so it has to match better. */
    if (shared_terms * (is_own ? 4 : 2) < g_strv_length(recall->terms))
        return;
    g_autofree char *line = ranking_line(recall->db, message, recall->terms, query->zone);
    if (recall->tokens + text_tokens(line) > query->max_tokens)
        return;
    recall->tokens += text_tokens(line);
    Passage passage = {message->id, g_steal_pointer(&line), is_own ? NULL : "an earlier message"};
    g_ptr_array_add(recall->passages, g_memdup2(&passage, sizeof passage));
}

/* An answer seldom repeats the words of its question. */
static void consider_next(Recall *recall, const FoundMessage *hit, const SearchScope *scope,
                          guint shared_terms)
{
    g_autoptr(GPtrArray) around = search_around(recall->db, hit, scope);
    for (guint i = 0; i < around->len; i++)
        if (((const FoundMessage *)around->pdata[i])->id > hit->id) {
            consider(recall, around->pdata[i], shared_terms);
            return;
        }
}

static int oldest_first(const void *a, const void *b)
{
    return (*(Passage *const *)a)->message_id > (*(Passage *const *)b)->message_id ? 1 : -1;
}

GPtrArray *recall_passages(Db *db, const Settings *settings, const RecallQuery *query)
{
    g_auto(GStrv) terms = words_keywords(query->words, MAX_TERMS);
    Recall recall = {db, settings, query, terms, g_ptr_array_new_with_free_func(passage_free)};
    if (!*terms)
        return recall.passages;
    search_index_refresh(db);
    bool is_owners = chat_is_owners(query->chat, settings);
    g_autofree char *hidden = is_owners ? person_others_chat_ids(db, settings, query->chat) : NULL;
    SearchScope scope = {.chat_id = is_owners ? 0 : query->chat->id,
                         .hidden_chats = hidden,
                         .own_turn_id = query->turn_id,
                         .shown_chat_id = query->chat->id,
                         .shown_from = query->shown_from ? query->shown_from : G_MAXINT64};
    g_autoptr(GPtrArray) hits = search_best(db, terms, &scope, MAX_HITS, EFFORT);
    for (guint i = 0; i < hits->len && recall.passages->len < MAX_PASSAGES; i++) {
        const FoundMessage *hit = hits->pdata[i];
        guint shared_terms = words_count(hit->text, terms);
        /* "What did Ana say of the trip?" names the sender, who alone is no reason to recall. */
        if (shared_terms && !hit->is_ours && hit->sender) {
            g_autofree char *signed_text = g_strconcat(hit->sender, " ", hit->text, NULL);
            shared_terms = words_count(signed_text, terms);
        }
        consider(&recall, hit, shared_terms);
        if (!hit->is_ours)
            consider_next(&recall, hit, &scope, shared_terms);
    }
    g_ptr_array_sort(recall.passages, oldest_first);
    return recall.passages;
}
