#include "memory/ranking.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "store/chats.h"

#include <string.h>

#define EFFORT 300
#define LEADING_HITS 3 /* These stay on top, though a run of weaker hits adds up to more. */
#define EXCERPT_BYTES 400
#define EXCERPT_STEP_BYTES 130
#define MAX_SCANNED_BYTES 100000

/* The percentage of a hit's score that goes to the message so many places after it. */
static int64_t share_at(int distance)
{
    return distance == 1 ? 50 : distance == -1 ? 30 : 25;
}

/* Takes the message, unless the list has it already. */
static void add_score(GPtrArray *ranked, GHashTable *by_id, FoundMessage *message, int64_t score)
{
    FoundMessage *known = g_hash_table_lookup(by_id, &message->id);
    if (known) {
        known->score += score;
        found_message_free(message);
        return;
    }
    message->score = score;
    g_hash_table_insert(by_id, &message->id, message);
    g_ptr_array_add(ranked, message);
}

static int best_first(const void *a, const void *b)
{
    int64_t left = (*(FoundMessage *const *)a)->score, right = (*(FoundMessage *const *)b)->score;
    return (left < right) - (left > right);
}

GPtrArray *ranking_messages(Db *db, GStrv terms, const SearchScope *scope, int64_t hit_count)
{
    GPtrArray *ranked = g_ptr_array_new_with_free_func((GDestroyNotify)found_message_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) hits = search_best(db, terms, scope, hit_count, EFFORT);
    int64_t lead = hits->len ? 10 * ((const FoundMessage *)hits->pdata[0])->score : 0;
    for (guint place = 0; hits->len; place++) {
        FoundMessage *hit = g_ptr_array_steal_index(hits, 0);
        int64_t score = hit->score;
        g_autoptr(GPtrArray) around = search_around(db, hit, scope);
        int distance = 0;
        for (guint i = 0; i < around->len; i++)
            distance -= ((const FoundMessage *)around->pdata[i])->id < hit->id;
        add_score(ranked, by_id, hit, score + (place < LEADING_HITS ? lead : 0));
        for (; around->len; distance++) {
            distance += distance == 0;
            add_score(ranked, by_id, g_ptr_array_steal_index(around, 0),
                      score * share_at(distance) / 100);
        }
    }
    ARRAY_EACH (FoundMessage, message, ranked)
        message->score *= message->sender && words_count(message->sender, terms) ? 2 : 1;
    g_ptr_array_sort(ranked, best_first);
    return ranked;
}

static char *stretch_at(const char *line, size_t at)
{
    g_autofree char *stretch =
        text_clip(at ? g_utf8_find_prev_char(line, line + at) : line, EXCERPT_BYTES);
    return g_strconcat(at ? "…" : "", stretch, NULL);
}

char *ranking_excerpt(const char *text, GStrv terms)
{
    g_autofree char *line = text_one_line(text, MAX_SCANNED_BYTES);
    size_t length = strlen(line), best = 0;
    guint most = 0;
    for (size_t at = 0; length > EXCERPT_BYTES && *terms && at + EXCERPT_STEP_BYTES < length;
         at += EXCERPT_STEP_BYTES) {
        g_autofree char *stretch = stretch_at(line, at);
        guint count = words_count(stretch, terms);
        if (count > most)
            best = at;
        most = MAX(most, count);
    }
    /* The next stretch may have the same words, with more of what follows them. */
    if (best && best + EXCERPT_STEP_BYTES < length) {
        g_autofree char *next = stretch_at(line, best + EXCERPT_STEP_BYTES);
        best += words_count(next, terms) == most ? EXCERPT_STEP_BYTES : 0;
    }
    return stretch_at(line, best);
}

char *ranking_line(Db *db, const FoundMessage *message, GStrv terms, GTimeZone *zone)
{
    g_autofree char *time = clock_format(message->sent_at, zone, "%Y-%m-%d %H:%M");
    g_autoptr(Chat) chat = chat_get(db, message->chat_id);
    g_autofree char *label = text_one_line(chat ? chat_label(chat) : "unknown", 40);
    g_autofree char *sender = text_one_line(message->sender ? message->sender : "user", 40);
    g_autofree char *excerpt = ranking_excerpt(message->text, terms);
    return g_strdup_printf("[%s, chat %s] %s: %s", time, label,
                           message->is_ours ? "you (assistant)" : sender, excerpt);
}
