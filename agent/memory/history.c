#include "memory/history.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/words.h"
#include "memory/day.h"
#include "memory/facts.h"
#include "memory/notes.h"
#include "store/erasures.h"
#include "store/guest_notes.h"
#include "store/search.h"

#include <string.h>

#define MAX_TERMS 12
#define MAX_RESULTS 20
#define MAX_NOTE_LINES 200
#define MAX_DIGEST_MESSAGES 500
#define EXCERPT_BYTES 400
#define EXCERPT_STEP_BYTES 130
#define CLOSING_LINE_TOKENS 40

typedef struct {
    char *text;
    int64_t time;
    char *label; /* Its date and source. NULL for a message, whose label is made when shown. */
    const FoundMessage *message;
    int64_t turn_id; /* Of a daily note. */
    double score;
} Entry;

static void entry_clear(void *data)
{
    Entry *entry = data;
    g_free(entry->text);
    g_free(entry->label);
}

static void add_entry(GArray *entries, Entry entry)
{
    g_array_append_val(entries, entry);
}

static char *name_of_chat(Db *db, int64_t chat_id)
{
    g_autoptr(Chat) chat = chat_get(db, chat_id);
    return text_one_line(chat ? chat_label(chat) : "a chat", 40);
}

static bool add_facts(GArray *entries, const Settings *settings, const HistoryQuery *query,
                      const char *today, GError **error)
{
    g_autoptr(GPtrArray) facts = facts_load(settings, today, error);
    for (guint i = 0; facts && i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        int64_t time = day_start(fact->added ? fact->added : today, query->zone);
        if (time + DAY_MS <= query->since)
            continue;
        char *text = fact->heading ? g_strconcat(fact->heading, ": ", fact->text, NULL)
                                   : g_strdup(fact->text);
        char *label = g_strconcat(fact->added ? fact->added : "undated", ", memory", NULL);
        add_entry(entries, (Entry){text, time, label});
    }
    return facts != NULL;
}

static void add_guest_notes(GArray *entries, Db *db, const HistoryQuery *query, const char *today)
{
    g_autoptr(GPtrArray) notes = guest_notes_list(db, query->chat ? query->chat->id : 0, today);
    for (guint i = 0; i < notes->len; i++) {
        const GuestNote *note = notes->pdata[i];
        g_autofree char *day = day_of(note->created_at, query->zone);
        g_autofree char *chat = name_of_chat(db, note->chat_id);
        if (note->created_at >= query->since)
            add_entry(entries, (Entry){g_strdup(note->text), note->created_at,
                                       g_strconcat(day, ", notes of ", chat, NULL)});
    }
}

/* Years of notes would crowd out all else, so each term, and all of them together, brings in only
 * its newest lines. counts has a place for each term and one for all. */
static bool is_wanted(const char *text, GStrv terms, guint *counts)
{
    g_autofree char *words = words_of(text);
    bool has_all = true, wanted = false;
    for (; *terms; terms++, counts++) {
        bool has_term = strstr(words, *terms) != NULL;
        has_all &= has_term;
        wanted |= has_term && ++*counts <= MAX_NOTE_LINES;
    }
    return (has_all && ++*counts <= MAX_NOTE_LINES) || wanted;
}

static bool add_daily_notes(GArray *entries, const Settings *settings, const HistoryQuery *query,
                            GStrv terms, GError **error)
{
    guint counts[MAX_TERMS + 1] = {0};
    guint *with_all = &counts[g_strv_length(terms)];
    g_auto(GStrv) days = notes_days(settings);
    for (char **day = days; *day && *with_all < MAX_NOTE_LINES; day++) {
        int64_t time = day_start(*day, query->zone);
        if (time + DAY_MS <= query->since)
            break;
        g_autoptr(GPtrArray) lines = notes_read(settings, *day, error);
        if (!lines)
            return false;
        for (guint i = 0; i < lines->len; i++) {
            const NoteLine *line = lines->pdata[i];
            if (is_wanted(line->text, terms, counts))
                add_entry(entries, (Entry){g_strdup(line->text + strspn(line->text, "- ")), time,
                                           g_strconcat(*day, ", daily note", NULL),
                                           .turn_id = line->turn_id});
        }
    }
    return true;
}

static int best_first(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    if (left->score != right->score)
        return left->score > right->score ? -1 : 1;
    /* A fact or a list item is what someone chose to keep. */
    bool left_is_kept = !left->message && !left->turn_id;
    if (left_is_kept != (!right->message && !right->turn_id))
        return left_is_kept ? -1 : 1;
    return (left->time < right->time) - (left->time > right->time);
}

static void rank(GArray *entries, GStrv terms)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_sized_new(entries->len);
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(texts, g_array_index(entries, Entry, i).text);
    g_autofree double *scores = words_score(texts, terms);
    for (guint i = 0; i < entries->len; i++)
        g_array_index(entries, Entry, i).score = scores[i];
    g_array_sort(entries, best_first);
}

/* The stretch of a long text that has the most terms. */
static char *excerpt_of(const char *text, GStrv terms)
{
    g_autofree char *line = text_one_line(text, strlen(text) * 3);
    size_t length = strlen(line);
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func(g_free);
    for (size_t at = 0; at == 0 || at + EXCERPT_BYTES < length + 2 * (size_t)EXCERPT_STEP_BYTES;
         at += EXCERPT_STEP_BYTES) {
        const char *start = at ? g_utf8_find_prev_char(line, line + at) : line;
        g_autofree char *window = text_clip(start, EXCERPT_BYTES);
        g_ptr_array_add(windows, g_strconcat(at ? "…" : "", window, NULL));
    }
    g_autofree double *scores = words_score(windows, terms);
    guint best = 0;
    for (guint i = 1; i < windows->len; i++)
        best = scores[i] > scores[best] ? i : best;
    /* The next window has the same words with more of what follows them. */
    best += best > 0 && best + 1 < windows->len && scores[best + 1] == scores[best];
    return g_ptr_array_steal_index(windows, best);
}

static char *line_of(Db *db, const Entry *entry, GStrv terms, GTimeZone *zone)
{
    g_autofree char *excerpt = excerpt_of(entry->text, terms);
    const FoundMessage *message = entry->message;
    if (!message)
        return g_strdup_printf("[%s] %s\n", entry->label, excerpt);
    g_autofree char *time = clock_format(message->sent_at, zone, "%Y-%m-%d %H:%M");
    g_autofree char *chat = name_of_chat(db, message->chat_id);
    g_autofree char *sender = text_one_line(message->sender ? message->sender : "user", 40);
    return g_strdup_printf("[%s, chat %s] %s: %s\n", time, chat,
                           message->is_ours ? "you (assistant)" : sender, excerpt);
}

/* The entry's line if it fits in what is left of the tokens, else NULL. */
static char *take_line(Db *db, const Entry *entry, GStrv terms, const HistoryQuery *query,
                       size_t *tokens)
{
    g_autofree char *line = line_of(db, entry, terms, query->zone);
    bool is_first = *tokens == 0;
    *tokens += text_tokens(line);
    if (!is_first && *tokens + CLOSING_LINE_TOKENS > query->max_tokens)
        return NULL;
    if (query->call_id && entry->message)
        erasure_tie_message(db, query->call_id, entry->message->id);
    if (query->call_id && entry->turn_id)
        erasure_tie_turn(db, query->call_id, entry->turn_id);
    return g_steal_pointer(&line);
}

/* A daily note mostly repeats its request. */
static bool repeats_message(const GArray *entries, guint index)
{
    const Entry *note = &g_array_index(entries, Entry, index);
    for (guint i = 0; note->turn_id && i < index; i++) {
        const FoundMessage *message = g_array_index(entries, Entry, i).message;
        if (message && !message->is_ours && message->turn_id == note->turn_id &&
            g_array_index(entries, Entry, i).score >= note->score)
            return true;
    }
    return false;
}

static char *list_best(Db *db, const GArray *entries, GStrv terms, const HistoryQuery *query)
{
    GString *list = g_string_new(NULL);
    size_t tokens = 0;
    for (guint i = 0, shown = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->score <= g_array_index(entries, Entry, 0).score / 3)
            break;
        if (repeats_message(entries, i))
            continue;
        g_autofree char *line =
            shown++ < MAX_RESULTS ? take_line(db, entry, terms, query, &tokens) : NULL;
        g_string_append(list,
                        line ? line : "(There are more; add words or a chat to narrow it.)\n");
        if (!line)
            break;
    }
    return g_string_free(list, false);
}

static char *list_latest(Db *db, const SearchScope *scope, GStrv no_terms,
                         const HistoryQuery *query)
{
    g_autoptr(GPtrArray) messages = search_latest(db, scope, MAX_DIGEST_MESSAGES + 1);
    GString *list = g_string_new(NULL);
    size_t tokens = 0;
    for (guint i = 0; i < messages->len; i++) {
        const FoundMessage *message = messages->pdata[i];
        Entry entry = {message->text, .message = message};
        g_autofree char *line =
            i < MAX_DIGEST_MESSAGES ? take_line(db, &entry, no_terms, query, &tokens) : NULL;
        g_string_prepend(list,
                         line ? line : "(Earlier messages did not fit; say so if it matters.)\n");
        if (!line)
            break;
    }
    return g_string_free(list, false);
}

char *history_search(Db *db, const Settings *settings, const HistoryQuery *query, GError **error)
{
    g_auto(GStrv) terms = words_terms(query->words ? query->words : "", MAX_TERMS);
    SearchScope scope = {query->chat ? query->chat->id : 0, query->since};
    if (!*terms)
        return list_latest(db, &scope, terms, query);

    g_autoptr(GPtrArray) messages = search_candidates(db, terms, &scope);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    /* Backwards, as the sort is stable and a second can hold several messages. */
    for (guint i = messages->len; i-- > 0;) {
        const FoundMessage *message = messages->pdata[i];
        add_entry(entries, (Entry){g_strdup(message->text), message->sent_at, .message = message});
    }
    g_autofree char *today = day_of(clock_now(), query->zone);
    add_guest_notes(entries, db, query, today);
    if (!query->chat && !(add_facts(entries, settings, query, today, error) &&
                          add_daily_notes(entries, settings, query, terms, error)))
        return NULL;
    rank(entries, terms);
    return list_best(db, entries, terms, query);
}
