#include "memory/facts.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "base/words.h"
#include "store/search.h"

#define LOCK_WAIT_MS (10 * SECOND_MS)
#define MAX_REQUEST_TERMS 200
#define LEFT_OUT "(%u more facts did not fit here; search_history finds them.)\n"

static GPtrArray *load_facts(const Settings *settings, const char *day, bool owner_words_only,
                             GError **error)
{
    g_autofree char *path = settings_home_path(settings, FACTS_FILE);
    g_autofree char *file = file_read_text(path, "", error);
    if (!file)
        return NULL;
    GPtrArray *facts = fact_text_parse(file);
    /* What is nested goes with its item, or it would read as part of the one above. */
    size_t left_out_until = 0;
    for (guint i = 0; i < facts->len;) {
        const Fact *fact = facts->pdata[i];
        if ((day && !fact_holds_on(fact, day)) || (owner_words_only && fact->is_tainted))
            left_out_until = MAX(left_out_until, fact->nested_end);
        if (fact->start < left_out_until)
            g_ptr_array_remove_index(facts, i);
        else
            i++;
    }
    return facts;
}

GPtrArray *facts_load(const Settings *settings, const char *day, GError **error)
{
    return load_facts(settings, day, false, error);
}

/* In a selection an item's parents may be missing, so it names them. */
static void append_fact(GString *list, const Fact *fact, const Fact *previous, bool is_selection)
{
    if (!text_is(previous ? previous->heading : NULL, fact->heading))
        g_string_append_printf(list, "## %s\n", fact->heading ? fact->heading : "Other");
    if (is_selection && fact->parents)
        g_string_append_printf(list, "- %s: %s", fact->parents, fact->text);
    else
        g_string_append_printf(list, "%*s- %s", fact->parents ? (int)MIN(fact->depth, 8) : 0, "",
                               fact->text);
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
        append_fact(list, facts->pdata[i], previous, is_chosen != NULL);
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
        g_ptr_array_add(texts, fact_in_context(fact));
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
        append_fact(g_string_truncate(line, 0), fact, is_headed ? fact : NULL, true);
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

bool facts_is_about_me(const char *name)
{
    return name && g_regex_match_simple("^(about )?(the )?(me|myself|self|user|owner)$", name,
                                        G_REGEX_CASELESS, 0);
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
    g_auto(Fd) lock = lock_in_state(settings, "memory.lock", LOCK_WAIT_MS, error);
    g_autofree char *path = settings_home_path(settings, FACTS_FILE);
    g_autofree char *before = lock < 0 ? NULL : file_read_text(path, "", error);
    if (!before)
        return false;
    g_autoptr(GString) file = g_string_new(before);
    edit(file, data);
    if (file->len > FILE_MAX_TEXT_BYTES)
        return fail_as(error, ERROR_TOO_BIG, FACTS_FILE " would grow past %d MiB",
                       FILE_MAX_TEXT_BYTES >> 20);
    return text_is(file->str, before) || file_write_text(path, file->str, error);
}

bool fact_covers(const Fact *fact, const Fact *wanted)
{
    return g_ascii_strcasecmp(fact->text, wanted->text) == 0 && fact_shares_place(fact, wanted) &&
           (!fact->expires || (wanted->expires && fact_holds_on(fact, wanted->expires)));
}

bool facts_include(const GPtrArray *facts, const Fact *wanted)
{
    for (guint i = 0; i < facts->len; i++)
        if (fact_covers(facts->pdata[i], wanted))
            return true;
    return false;
}
