#include "memory/facts.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "base/words.h"
#include "store/proposals.h"
#include "store/search.h"

#include <string.h>

#define LOCK_WAIT_MS (10 * SECOND_MS)
#define MAX_REQUEST_TERMS 200
#define LEFT_OUT "(%u more facts did not fit here; search_history finds them.)\n"

/* The bytes as they are, for a file that passes as text. */
static char *read_bytes(const Settings *settings, GError **error)
{
    g_autofree char *path = settings_home_path(settings, FACTS_FILE);
    g_autofree char *text = file_read_text(path, "", error);
    if (!text_is_set(text))
        return g_steal_pointer(&text);
    char *bytes = NULL;
    g_file_get_contents(path, &bytes, NULL, error);
    return bytes;
}

static GPtrArray *load_facts(const Settings *settings, const char *day, bool owner_words_only,
                             GError **error)
{
    g_autofree char *path = settings_home_path(settings, FACTS_FILE);
    g_autofree char *file = file_read_text(path, "", error);
    if (!file)
        return NULL;
    GPtrArray *facts = fact_text_parse(file);
    for (guint i = facts->len; i-- > 0;) {
        const Fact *fact = facts->pdata[i];
        if ((day && !fact_holds_on(fact, day)) || (owner_words_only && fact->is_tainted))
            g_ptr_array_remove_index(facts, i);
    }
    return facts;
}

GPtrArray *facts_load(const Settings *settings, const char *day, GError **error)
{
    return load_facts(settings, day, false, error);
}

static void append_fact(GString *list, const Fact *fact, const Fact *previous)
{
    if (fact->heading && !(previous && text_is(previous->heading, fact->heading)))
        g_string_append_printf(list, "## %s\n", fact->heading);
    g_string_append_printf(list, "%*s- %s", (int)MIN(fact->depth, 8), "", fact->text);
    if (fact->expires)
        g_string_append_printf(list, " (until %s)", fact->expires);
    g_string_append_c(list, '\n');
}

/* is_chosen may be NULL, for all. */
static GString *list_facts(const GPtrArray *facts, const bool *is_chosen)
{
    GString *list = g_string_new(NULL);
    const Fact *previous = NULL;
    for (guint i = 0; i < facts->len; i++) {
        if (is_chosen && !is_chosen[i])
            continue;
        append_fact(list, facts->pdata[i], previous);
        previous = facts->pdata[i];
    }
    return list;
}

static int by_score_then_newest(const void *a, const void *b, void *data)
{
    const int64_t *scores = data;
    guint left = *(const guint *)a, right = *(const guint *)b;
    if (scores[left] != scores[right])
        return scores[left] > scores[right] ? -1 : 1;
    return left > right ? -1 : 1;
}

static guint *order_by_relevance(const GPtrArray *facts, const char *request)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    guint *order = g_new(guint, facts->len);
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        g_ptr_array_add(texts, g_strjoin(" ", fact->text, fact->heading, NULL));
        order[i] = i;
    }
    g_auto(GStrv) terms = words_keywords(request ? request : "", MAX_REQUEST_TERMS);
    g_autofree int64_t *scores = search_score_texts(texts, terms);
    g_qsort_with_data(order, (int)facts->len, sizeof *order, by_score_then_newest, scores);
    return order;
}

static GString *list_relevant_facts(const GPtrArray *facts, const FactsQuery *query)
{
    g_autofree guint *order = order_by_relevance(facts, query->request);
    g_autofree bool *is_chosen = g_new0(bool, facts->len);
    g_autoptr(GHashTable) headed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, LEFT_OUT, facts->len);
    size_t tokens = text_tokens(line->str);
    guint left_out = facts->len;
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = facts->pdata[order[i]];
        bool is_headed = fact->heading && g_hash_table_contains(headed, fact->heading);
        append_fact(g_string_truncate(line, 0), fact, is_headed ? fact : NULL);
        if (tokens + text_tokens(line->str) > query->max_tokens)
            continue;
        tokens += text_tokens(line->str);
        is_chosen[order[i]] = true;
        left_out--;
        if (fact->heading)
            g_hash_table_add(headed, fact->heading);
    }
    GString *list = list_facts(facts, is_chosen);
    g_string_append_printf(list, LEFT_OUT, left_out);
    return list;
}

char *facts_for_prompt(const Settings *settings, const FactsQuery *query, GError **error)
{
    g_autoptr(GPtrArray) facts = load_facts(settings, query->today, query->owner_words_only, error);
    if (!facts)
        return NULL;
    g_autoptr(GString) whole = list_facts(facts, NULL);
    bool fits = text_tokens(whole->str) <= query->max_tokens;
    if (query->is_whole)
        *query->is_whole = fits;
    return fits ? text_take(&whole) : g_string_free(list_relevant_facts(facts, query), false);
}

bool facts_edit(const Settings *settings, void (*edit)(GString *file, void *data), void *data,
                GError **error)
{
    g_autofree char *lock_path = settings_state_path(settings, "memory.lock");
    g_auto(Fd) lock = lock_take(lock_path, LOCK_WAIT_MS, error);
    g_autofree char *before = lock < 0 ? NULL : read_bytes(settings, error);
    if (!before)
        return false;
    g_autoptr(GString) file = g_string_new(before);
    edit(file, data);
    if (file->len > FILE_MAX_TEXT_BYTES)
        return fail_as(error, ERROR_TOO_BIG, FACTS_FILE " would grow past %d MiB",
                       FILE_MAX_TEXT_BYTES >> 20);
    g_autofree char *path = settings_home_path(settings, FACTS_FILE);
    return text_is(file->str, before) || file_write(path, file->str, file->len, error);
}

static bool says(const Fact *fact, const char *text)
{
    return g_ascii_strcasecmp(fact->text, text) == 0;
}

bool facts_include(const GPtrArray *facts, const char *text, const char *expires)
{
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        if (says(fact, text) && (!fact->expires || (expires && fact_holds_on(fact, expires))))
            return true;
    }
    return false;
}

static void add_fact(GString *file, void *data)
{
    const Fact *fact = data;
    g_autoptr(GPtrArray) facts = fact_text_parse(file->str);
    if (facts_include(facts, fact->text, fact->expires))
        return;
    for (guint i = facts->len; i-- > 0;)
        if (says(facts->pdata[i], fact->text))
            fact_text_remove(file, facts->pdata[i]);
    fact_text_append(file, fact);
}

bool facts_save(const Settings *settings, const Fact *fact, GError **error)
{
    return facts_edit(settings, add_fact, (void *)fact, error);
}

typedef struct {
    GStrv terms;            /* Either these, */
    const char *saved_text; /* or this. */
    bool even_handwritten;
    GPtrArray *removed;
} Removal;

static void remove_matches(GString *file, void *data)
{
    Removal *removal = data;
    removal->removed = fact_text_parse(file->str);
    for (guint i = removal->removed->len; i-- > 0;) {
        const Fact *fact = removal->removed->pdata[i];
        if (removal->terms ? words_match_all(fact->text, removal->terms)
                           : (fact->added || removal->even_handwritten) &&
                                 text_is(fact->text, removal->saved_text))
            fact_text_remove(file, fact);
        else
            g_ptr_array_remove_index(removal->removed, i);
    }
}

static GPtrArray *remove_facts(const Settings *settings, Removal *removal, GError **error)
{
    if (!facts_edit(settings, remove_matches, removal, error))
        g_clear_pointer(&removal->removed, g_ptr_array_unref);
    return removal->removed;
}

GPtrArray *facts_forget(Db *db, const Settings *settings, const char *words, GError **error)
{
    g_auto(GStrv) terms = words_terms(words, FACT_MAX_BYTES);
    if (!*terms) {
        fail(error, "Say which words the fact has, as in /forget door code");
        return NULL;
    }
    GPtrArray *removed = remove_facts(settings, &(Removal){.terms = terms}, error);
    for (guint i = 0; removed && i < removed->len; i++)
        proposals_drop_saved(db, ((const Fact *)removed->pdata[i])->text);
    return removed;
}

GPtrArray *facts_forget_exactly(Db *db, const Settings *settings, const char *text, GError **error)
{
    GPtrArray *removed =
        remove_facts(settings, &(Removal){.saved_text = text, .even_handwritten = true}, error);
    if (removed)
        proposals_drop_saved(db, text);
    return removed;
}

GPtrArray *facts_take_back(const Settings *settings, const char *text, GError **error)
{
    return remove_facts(settings, &(Removal){.saved_text = text}, error);
}
