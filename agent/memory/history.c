#include "memory/history.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "memory/day.h"
#include "memory/facts.h"
#include "memory/notes.h"
#include "memory/ranking.h"
#include "store/erasures.h"
#include "store/people.h"
#include "store/search_index.h"

#include <string.h>

#define MAX_TERMS 12
#define RANKED_HITS 100
#define PAGE_MESSAGES 35
#define DIGEST_PAGE_MESSAGES 500
#define MAX_KEPT_SHOWN 6
#define MAX_KEPT_WEIGHED 300
#define LOGGED_TURN_DAYS 14
#define CLOSING_LINE_TOKENS 40

typedef struct {
    Db *db;
    const Settings *settings;
    const HistoryQuery *query;
    SearchScope scope;
    GStrv terms;
    GString *result;
    size_t tokens;
    /* The facts and lines of notes that match: for each its text, date and source, and turn. */
    GPtrArray *kept_texts, *kept_labels;
    GArray *kept_turns;
} Listing;

static bool has_room_for(Listing *listing, const char *line)
{
    size_t tokens = listing->tokens + text_tokens(line) + 1;
    if (listing->tokens && tokens + CLOSING_LINE_TOKENS > listing->query->max_tokens)
        return false;
    listing->tokens = tokens;
    return true;
}

static bool is_in_time(const Listing *listing, const char *day)
{
    const HistoryQuery *query = listing->query;
    int64_t start = query->since || query->until ? day_start(day, query->zone) : 0;
    return start + DAY_MS > query->since && (!query->until || start < query->until);
}

static void consider(Listing *listing, const char *text, const char *day, const char *source,
                     int64_t turn_id)
{
    if (listing->kept_texts->len >= MAX_KEPT_WEIGHED ||
        words_count(text, listing->terms) * 3 < g_strv_length(listing->terms))
        return;
    g_ptr_array_add(listing->kept_texts, g_strdup(text));
    g_ptr_array_add(listing->kept_labels, g_strconcat(day, ", ", source, NULL));
    g_array_append_val(listing->kept_turns, turn_id);
}

static bool consider_facts(Listing *listing, const char *today, GError **error)
{
    g_autoptr(GPtrArray) facts = facts_load(listing->settings, today, error);
    for (guint i = facts ? facts->len : 0; i-- > 0;) {
        const Fact *fact = facts->pdata[i];
        g_autofree char *text = fact_in_context(fact);
        if (is_in_time(listing, fact->added ? fact->added : today))
            consider(listing, text, fact->added ? fact->added : "undated", "memory", 0);
    }
    return facts != NULL;
}

/* A turn's line repeats its request, which the index has. It is worth reading only for its actions,
 * and only in the last days that have notes, since files have no index. */
static bool consider_daily_notes(Listing *listing, GError **error)
{
    g_auto(GStrv) days = notes_days(listing->settings);
    guint read = 0;
    for (char **day = days; *day && listing->kept_texts->len < MAX_KEPT_WEIGHED; day++) {
        if (!is_in_time(listing, *day))
            continue;
        const Chat *reader = read++ < LOGGED_TURN_DAYS ? listing->query->asker : NULL;
        g_autoptr(GPtrArray) lines =
            notes_read(listing->db, listing->settings, reader, *day, error);
        if (!lines)
            return false;
        ARRAY_EACH (const NoteLine, line, lines)
            if (!line->turn_id || strstr(line->text, NOTE_ACTIONS))
                consider(listing, line->text + strspn(line->text, "- "), *day, "daily note",
                         line->turn_id);
    }
    return true;
}

static void list_kept(Listing *listing)
{
    g_autofree int64_t *scores = search_score_texts(listing->kept_texts, listing->terms);
    for (guint shown = 0; shown < MAX_KEPT_SHOWN; shown++) {
        guint best = 0;
        for (guint i = 1; i < listing->kept_texts->len; i++)
            best = scores[i] > scores[best] ? i : best;
        if (!scores[best] || listing->tokens > listing->query->max_tokens / 3)
            return;
        scores[best] = 0;
        g_autofree char *excerpt =
            ranking_excerpt(listing->kept_texts->pdata[best], listing->terms);
        g_autofree char *line =
            g_strdup_printf("[%s] %s\n", (char *)listing->kept_labels->pdata[best], excerpt);
        if (!has_room_for(listing, line))
            return;
        g_string_append(listing->result, line);
        int64_t turn_id = g_array_index(listing->kept_turns, int64_t, best);
        if (turn_id && listing->query->call_id)
            erasure_tie_turn(listing->db, listing->query->call_id, turn_id);
    }
}

/* The lines of as many messages as fit, from the first on. */
static GPtrArray *page_of(Listing *listing, const GPtrArray *messages, guint first, guint most)
{
    const HistoryQuery *query = listing->query;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Transaction) transaction = db_begin_lazy(listing->db);
    for (guint i = first; i < messages->len && lines->len < most; i++) {
        const FoundMessage *message = messages->pdata[i];
        g_autofree char *line = ranking_line(listing->db, message, listing->terms, query->zone);
        if (!has_room_for(listing, line))
            break;
        g_ptr_array_add(lines, g_steal_pointer(&line));
        if (query->call_id)
            erasure_tie_message(listing->db, query->call_id, message->id);
    }
    db_commit(transaction, NULL);
    return lines;
}

static void list_latest(Listing *listing)
{
    int64_t offset = listing->query->offset;
    g_autoptr(GPtrArray) messages =
        search_latest(listing->db, &listing->scope, offset, DIGEST_PAGE_MESSAGES + 1);
    g_autoptr(GPtrArray) lines = page_of(listing, messages, 0, DIGEST_PAGE_MESSAGES);
    if (lines->len < messages->len)
        g_string_append_printf(
            listing->result,
            "(Earlier messages did not fit: call again with offset %" G_GINT64_FORMAT ".)\n",
            offset + lines->len);
    for (guint i = lines->len; i-- > 0;)
        g_string_append_printf(listing->result, "%s\n", (char *)lines->pdata[i]);
}

static bool are_one_exchange(const FoundMessage *message, const FoundMessage *other)
{
    return message->chat_id == other->chat_id && ABS(message->sent_at - other->sent_at) < HOUR_MS;
}

/* The best exchange comes first, and each reads in the order in which it was written. */
static void append_by_exchange(GString *result, FoundMessage *const *messages, GPtrArray *lines)
{
    char **texts = (char **)lines->pdata;
    for (guint best = 0; best < lines->len; best++)
        for (bool is_left = texts[best]; is_left;) {
            guint next = lines->len;
            for (guint i = best; i < lines->len; i++)
                if (texts[i] && are_one_exchange(messages[best], messages[i]) &&
                    (next == lines->len || messages[i]->id < messages[next]->id))
                    next = i;
            is_left = next < lines->len;
            g_autofree char *line = is_left ? g_steal_pointer(&texts[next]) : NULL;
            if (line)
                g_string_append_printf(result, "%s\n", line);
        }
}

static void list_best(Listing *listing)
{
    g_autoptr(GPtrArray) messages =
        ranking_messages(listing->db, listing->terms, &listing->scope, RANKED_HITS);
    guint first = (guint)MIN(listing->query->offset, messages->len);
    g_autoptr(GPtrArray) lines = page_of(listing, messages, first, PAGE_MESSAGES);
    if (lines->len)
        append_by_exchange(listing->result, (FoundMessage **)messages->pdata + first, lines);
    if (first + lines->len < messages->len)
        g_string_append_printf(listing->result, "(There are more: call again with offset %u.)\n",
                               first + lines->len);
    else if (messages->len >= RANKED_HITS)
        g_string_append(listing->result, "(There may be more; add words or dates to narrow it.)\n");
}

static bool list_facts_and_notes(Listing *listing, GError **error)
{
    g_autoptr(GPtrArray) texts = listing->kept_texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) labels = listing->kept_labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) turns = listing->kept_turns = g_array_new(false, false, sizeof(int64_t));
    g_autofree char *today = day_of(clock_now(), listing->query->zone);
    if (!listing->query->chat &&
        !(consider_facts(listing, today, error) && consider_daily_notes(listing, error)))
        return false;
    list_kept(listing);
    return true;
}

static GStrv terms_of(const char *words)
{
    g_auto(GStrv) keywords = words_keywords(words, MAX_TERMS);
    return *keywords ? g_steal_pointer(&keywords) : words_terms(words, MAX_TERMS);
}

char *history_search(Db *db, const Settings *settings, const HistoryQuery *query, GError **error)
{
    search_index_catch_up(db);
    g_auto(GStrv) terms = terms_of(query->words ? query->words : "");
    g_autofree char *hidden =
        query->chat ? NULL : person_others_chat_ids(db, settings, query->asker);
    SearchScope scope = {query->chat ? query->chat->id : 0, hidden, query->since, query->until,
                         query->turn_id};
    g_autoptr(GString) result = g_string_new(NULL);
    Listing listing = {db, settings, query, scope, terms, result};
    if (*terms && !query->offset && !list_facts_and_notes(&listing, error))
        return NULL;
    if (*terms)
        list_best(&listing);
    else
        list_latest(&listing);
    return text_take(&result);
}
