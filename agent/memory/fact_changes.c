#include "memory/fact_changes.h"

#include "base/text.h"
#include "base/words.h"
#include "memory/day.h"
#include "memory/fact_journal.h"
#include "memory/facts.h"
#include "memory/subject.h"

typedef struct {
    const Subject *subject;
    const FactRequest *request;
    const char *today;
    GStrv terms;
    const Fact *exact;
    GPtrArray *edits;
    GError *problem;
} Editing;

static FactEdit *new_edit(const Fact *fact, char *lines, bool is_added)
{
    FactEdit edit = {.is_added = is_added,
                     .heading = g_strdup(fact->heading),
                     .parents = g_strdup(fact->parents),
                     .text = g_strdup(fact->text)};
    edit.lines = lines;
    return g_memdup2(&edit, sizeof edit);
}

static FactEdit *cut(GString *file, const Fact *fact)
{
    size_t length = fact->nested_end - fact->start;
    g_autofree char *lines = g_strndup(file->str + fact->start, length);
    g_string_erase(file, (gssize)fact->start, (gssize)length);
    return new_edit(fact, g_strconcat(lines, g_str_has_suffix(lines, "\n") ? "" : "\n", NULL),
                    false);
}

static void cut_all(GString *file, Editing *editing, bool (*is_cut)(const Fact *, const Editing *))
{
    g_autoptr(GPtrArray) facts = fact_text_parse(file->str);
    g_autoptr(GPtrArray) outermost = g_ptr_array_new();
    size_t taken_until = 0;
    ARRAY_EACH (Fact, fact, facts) {
        if (fact->start >= taken_until && is_cut(fact, editing)) {
            g_ptr_array_add(outermost, fact);
            taken_until = fact->nested_end;
        }
    }
    gint at = (gint)editing->edits->len;
    for (guint i = outermost->len; i-- > 0;)
        g_ptr_array_insert(editing->edits, at, cut(file, outermost->pdata[i]));
}

/* Higher is likelier to be meant; 0 is not meant. */
static int closeness(const Fact *fact, const Subject *subject, const char *words, GStrv terms)
{
    bool is_own = subject_owns(subject, fact);
    g_autofree char *in_context = fact_in_context(fact);
    g_autofree char *named = g_strconcat(in_context, " ", is_own ? subject->name : NULL, NULL);
    bool is_exact =
        g_ascii_strcasecmp(fact->text, words) == 0 || g_ascii_strcasecmp(in_context, words) == 0;
    if (!is_exact && !(words_count(fact->text, terms) && words_match_all(named, terms)))
        return 0;
    /* Someone else's fact is meant only when the words name them. */
    if (!is_own && subject_is_anothers(subject, fact) && words_match_all(fact->text, terms))
        return 0;
    return 1 + is_exact + 2 * is_own;
}

static const Fact *find_one(const GPtrArray *facts, const Subject *subject, const char *words,
                            GError **error)
{
    g_auto(GStrv) terms = words_keywords(words, FACT_MAX_BYTES);
    const Fact *found = NULL;
    int best = 1, count = 0;
    for (guint i = 0; i < facts->len; i++) {
        int score = closeness(facts->pdata[i], subject, words, terms);
        if (score > best)
            best = score, count = 0;
        if (score == best)
            found = facts->pdata[i], count++;
    }
    if (count != 1)
        fail(error, "%d facts match; give the whole text of one, after whose it is", count);
    return count == 1 ? found : NULL;
}

/* The new fact may repeat the words that name the old. */
static const Fact *find_replaced(const GPtrArray *facts, const Subject *subject,
                                 const FactRequest *request)
{
    const Fact *old =
        text_is_set(request->replaces) ? find_one(facts, subject, request->replaces, NULL) : NULL;
    return old && g_ascii_strcasecmp(old->text, request->text) != 0 ? old : NULL;
}

static Fact fact_of(const Subject *subject, const FactRequest *request, const char *today)
{
    return (Fact){.text = (char *)request->text,
                  .heading = subject->heading,
                  .parents = subject->parents,
                  .added = (char *)today,
                  .expires = (char *)request->expires,
                  .is_tainted = request->is_tainted,
                  .depth = subject->depth};
}

static bool is_same_fact(const Fact *fact, const Editing *editing)
{
    return fact_shares_place(fact, editing->exact) &&
           g_ascii_strcasecmp(fact->text, editing->exact->text) == 0;
}

static void save(GString *file, void *data)
{
    Editing *editing = data;
    g_autoptr(GPtrArray) before = fact_text_parse(file->str);
    const Fact *old = find_replaced(before, editing->subject, editing->request);
    /* An item with others nested in it is a subject, which no fact replaces. */
    if (old && old->nested_end == old->end)
        g_ptr_array_add(editing->edits, cut(file, old));
    Fact fact = fact_of(editing->subject, editing->request, editing->today);
    if (facts_include(before, &fact))
        return;
    editing->exact = &fact;
    cut_all(file, editing, is_same_fact); /* One that would expire sooner. */
    editing->exact = NULL;
    FactEdit *added = new_edit(&fact, fact_text_line(&fact), true);
    fact_text_insert(file, &fact, added->lines);
    g_ptr_array_add(editing->edits, added);
}

static GPtrArray *edits_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)fact_edit_free);
}

static GPtrArray *apply_request(Db *db, const Settings *settings, void (*edit)(GString *, void *),
                                const FactRequest *request, GError **error)
{
    g_autoptr(Subject) subject = subject_find(db, settings, request->chat, request->about);
    g_autofree char *today = day_today(db, settings);
    g_autoptr(GPtrArray) edits = edits_new();
    Editing editing = {subject, request, today, .edits = edits};
    g_autoptr(Transaction) transaction = db_begin(db);
    bool is_edited = fact_journal_edit(db, settings, edit, &editing, error);
    for (guint i = 0; is_edited && i < edits->len; i++)
        fact_edit_add(db, request->turn_id, edits->pdata[i]);
    if (editing.problem)
        g_propagate_error(error, editing.problem);
    is_edited &= !editing.problem;
    return db_commit(transaction, is_edited ? error : NULL) && is_edited ? g_steal_pointer(&edits)
                                                                         : NULL;
}

GPtrArray *facts_save(Db *db, const Settings *settings, const FactRequest *request, GError **error)
{
    return apply_request(db, settings, save, request, error);
}

bool facts_have(Db *db, const Settings *settings, const FactRequest *request)
{
    g_autoptr(Subject) subject = subject_find(db, settings, request->chat, request->about);
    g_autoptr(GPtrArray) facts = facts_load(settings, NULL, NULL);
    Fact fact = fact_of(subject, request, NULL);
    return facts && facts_include(facts, &fact) && !find_replaced(facts, subject, request);
}

bool facts_know_subject(Db *db, const Settings *settings, const FactRequest *request)
{
    g_autoptr(Subject) subject = subject_find(db, settings, request->chat, request->about);
    return subject->is_known;
}

char *facts_describe_match(Db *db, const Settings *settings, const FactRequest *request,
                           GError **error)
{
    g_autoptr(Subject) subject = subject_find(db, settings, request->chat, request->about);
    g_autoptr(GPtrArray) facts = facts_load(settings, NULL, error);
    const Fact *fact = facts ? find_one(facts, subject, request->text, error) : NULL;
    return fact ? fact_in_context(fact) : NULL;
}

static void forget_one(GString *file, void *data)
{
    Editing *editing = data;
    g_autoptr(GPtrArray) facts = fact_text_parse(file->str);
    const Fact *fact = find_one(facts, editing->subject, editing->request->text, &editing->problem);
    if (fact)
        g_ptr_array_add(editing->edits, cut(file, fact));
}

GPtrArray *facts_forget_one(Db *db, const Settings *settings, const FactRequest *request,
                            GError **error)
{
    return apply_request(db, settings, forget_one, request, error);
}

/* A heading's word alone takes none of the facts under it. */
static bool has_terms(const Fact *fact, const Editing *editing)
{
    g_autofree char *in_context = fact_in_context(fact);
    return words_count(fact->text, editing->terms) && words_match_all(in_context, editing->terms);
}

static void forget_all(GString *file, void *data)
{
    Editing *editing = data;
    g_auto(GStrv) terms = editing->terms = words_keywords(editing->request->text, FACT_MAX_BYTES);
    cut_all(file, editing, has_terms);
    editing->terms = NULL;
}

GPtrArray *facts_forget_words(Db *db, const Settings *settings, const FactRequest *request,
                              GError **error)
{
    return apply_request(db, settings, forget_all, request, error);
}

static void forget_exact(GString *file, void *data)
{
    cut_all(file, data, is_same_fact);
}

GPtrArray *facts_forget_exactly(Db *db, const Settings *settings, const Fact *fact, GError **error)
{
    g_autoptr(GPtrArray) edits = edits_new();
    fact_journal_settle(db, settings);
    if (!facts_edit(settings, forget_exact, &(Editing){.exact = fact, .edits = edits}, error))
        return NULL;
    for (guint i = 0; i < edits->len; i++)
        fact_edits_drop(db, edits->pdata[i]);
    return g_steal_pointer(&edits);
}

typedef struct {
    FactEdit *edit;
    bool has_changed;
} Reversal;

/* The edit's fact in its place; else the only saved one with its text, which was moved. */
static const Fact *find_edited(const GPtrArray *facts, const Fact *place, bool may_have_moved)
{
    const Fact *moved = NULL;
    guint count = 0;
    ARRAY_EACH (const Fact, fact, facts) {
        if (!text_is(fact->text, place->text))
            continue;
        if (fact_shares_place(fact, place))
            return fact;
        if (fact->added)
            moved = fact, count++;
    }
    return may_have_moved && count == 1 ? moved : NULL;
}

static void reverse(GString *file, void *data)
{
    Reversal *reversal = data;
    FactEdit *edit = reversal->edit;
    bool takes_out = edit->is_added != edit->is_undone;
    Fact place = {edit->text, edit->heading, edit->parents};
    g_autoptr(GPtrArray) facts = fact_text_parse(file->str);
    const Fact *fact = find_edited(facts, &place, takes_out && !edit->heading && !edit->parents);
    reversal->has_changed = takes_out == (fact != NULL);
    if (fact && takes_out) {
        FactEdit *taken = cut(file, fact);
        text_replace(&edit->heading, taken->heading);
        text_replace(&edit->parents, taken->parents);
        text_replace(&edit->lines, taken->lines);
        fact_edit_free(taken);
    } else if (reversal->has_changed) {
        fact_text_insert(file, &place, edit->lines);
    }
}

bool facts_reverse(Db *db, const Settings *settings, FactEdit *edit, bool *has_changed,
                   GError **error)
{
    Reversal reversal = {edit};
    if (!fact_journal_edit(db, settings, reverse, &reversal, error))
        return false;
    *has_changed = reversal.has_changed;
    /* A fact that was edited since is still there, and can be tried again. */
    if (!reversal.has_changed && edit->is_added != edit->is_undone)
        return true;
    edit->is_undone = !edit->is_undone;
    fact_edit_update(db, edit);
    return true;
}

static void append_edit(GString *text, const FactEdit *edit)
{
    g_autoptr(GPtrArray) facts = fact_text_parse(edit->lines);
    g_string_append(text, edit->text);
    for (guint i = 1; i < facts->len; i++)
        g_string_append_printf(text, "%s%s%s", i == 1 ? " (" : "; ",
                               ((const Fact *)facts->pdata[i])->text,
                               i + 1 == facts->len ? ")" : "");
}

static GString *place_before(const FactEdit *edit)
{
    g_autofree char *place = fact_place(&(Fact){NULL, edit->heading, edit->parents});
    return g_string_append(g_string_new(place), place ? ": " : "");
}

char *fact_edit_describe(const FactEdit *edit)
{
    GString *description = place_before(edit);
    append_edit(description, edit);
    return g_string_free(description, false);
}

char *fact_edits_receipt(const GPtrArray *edits)
{
    if (edits->len == 0)
        return NULL;
    GString *receipt = g_string_prepend(place_before(edits->pdata[edits->len - 1]), "🧠 ");
    for (guint i = edits->len; i-- > 0;) {
        const FactEdit *edit = edits->pdata[i];
        g_string_append(receipt, edit->is_added ? "+ " : "− ");
        append_edit(receipt, edit);
        g_string_append(receipt, i ? ", " : "");
    }
    return g_string_free(receipt, false);
}
