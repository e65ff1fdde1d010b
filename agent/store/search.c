#include "store/search.h"

#include "base/clock.h"
#include "base/words.h"
#include "store/search_index.h"
#include "store/sql.h"

#define SAMPLED_HITS 100
/* To weigh a term, bm25() first counts all its hits. This many take some 5 ms. */
#define COUNTED_HITS_PER_EFFORT 150
#define MAX_LEADING_TERMS 3

/* Every query takes the values of SCOPE first. */
#define SCOPE(scope, range)                                                                        \
    INT((scope)->chat_id), TEXT((scope)->hidden_chats), INT((scope)->since),                       \
        INT((scope)->until ? (scope)->until : NEVER), INT((scope)->own_turn_id),                   \
        INT((scope)->shown_chat_id), INT((scope)->shown_from), INT((range).first),                 \
        INT((range).last)
#define IN_SCOPE                                                                                   \
    IS_SEARCHABLE " AND ?1 IN (0, chat_id) AND chat_id NOT IN (SELECT value FROM json_each(?2)) "  \
                  "AND sent_at >= ?3 AND sent_at < ?4 AND ifnull(turn_id, -1) <> ?5 "              \
                  "AND NOT (chat_id = ?6 AND id >= ?7)"
/* The row that gives an edit its turn repeats the edited message. */
#define NO_COPY " kind <> 'edit' "
#define FOUND                                                                                      \
    "id, chat_id, turn_id, is_ours, sent_at, expires_at, ifnull(sender_name, sender) AS sender, "  \
    "trim(text || ifnull(' [' || media_name || ']', '')) AS text, "                                \
    "ifnull(taint, iif(media_name NOT NULL OR kind = 'audio', 'a file', NULL)) AS taint "
#define NEWEST_HITS(table, score)                                                                  \
    "SELECT id, " score " AS score FROM " table " CROSS JOIN messages ON id = " table ".rowid "    \
    "WHERE " table " MATCH ?10 AND " table ".rowid BETWEEN ?8 AND ?9 AND " IN_SCOPE                \
    " ORDER BY " table ".rowid DESC LIMIT ?11"
#define BEST_HITS(table, score)                                                                    \
    "SELECT " FOUND ", score FROM (SELECT * FROM (" NEWEST_HITS(                                   \
        table, score) ") "                                                                         \
                      "ORDER BY score DESC, id DESC LIMIT ?12) CROSS JOIN messages USING (id) "    \
                      "WHERE" NO_COPY
#define BM25(table) "CAST(-1e9 * bm25(" table ", 1, 1, 0) AS INTEGER)"

SQL_RECORD(FoundMessage, found_message, FIELD(FoundMessage, id), FIELD(FoundMessage, chat_id),
           FIELD(FoundMessage, turn_id), FIELD(FoundMessage, is_ours), FIELD(FoundMessage, sent_at),
           FIELD(FoundMessage, expires_at), FIELD(FoundMessage, sender), FIELD(FoundMessage, text),
           FIELD(FoundMessage, taint), FIELD(FoundMessage, score));

typedef struct {
    int64_t first, last;
} IdRange;

static const IdRange all_ids = {0, G_MAXINT64};

static IdRange ids_in_time(Db *db, const SearchScope *scope)
{
#define SPANS " FROM search_spans WHERE last_at >= ? AND first_at < ?"
    if (!scope->since && !scope->until)
        return all_ids;
    const SqlValue *times = SQL(INT(scope->since), INT(scope->until ? scope->until : NEVER));
    return (IdRange){sql_int(db, "SELECT min(thousand) * 1000" SPANS, times),
                     sql_int(db, "SELECT max(thousand) * 1000 + 999" SPANS, times)};
}

/* A term holds only letters, digits and spaces, so its quotes cannot be closed from within. */
static char *joined(char *const *terms, guint count, const char *separator)
{
    GString *query = g_string_new("(");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(query, "%s\"%s\"", i ? separator : "", terms[i]);
    return g_string_free(g_string_append_c(query, ')'), false);
}

/* How many rows of search_old match: exact for few, else judged by the newest. */
static int64_t estimate_hits(Db *db, const char *term)
{
    g_autofree char *query = g_strconcat("\"", term, "\"", NULL);
    return sql_int(db,
                   "SELECT iif(count(*) < ?2, count(*), "
                   "?2 * max(rowid) / (max(rowid) - min(rowid) + 1)) FROM (SELECT rowid "
                   "FROM search_old WHERE search_old MATCH ?1 ORDER BY rowid DESC LIMIT ?2)",
                   SQL(TEXT(query), INT(SAMPLED_HITS)));
}

typedef struct {
    Db *db;
    const SearchScope *scope;
    IdRange ids;
    int64_t limit, effort;
    char *chat_filter; /* Spares FTS5 the other chats' hits. Empty when there are few of those. */
    GPtrArray *found;
} Search;

static void add_hits(Search *search, const char *sql, const char *terms, int64_t max_weighed)
{
    g_autofree char *query = g_strconcat(terms, search->chat_filter, NULL);
    g_ptr_array_extend_and_steal(search->found,
                                 sql_all(search->db, &found_message_record, sql,
                                         SQL(SCOPE(search->scope, search->ids), TEXT(query),
                                             INT(max_weighed), INT(search->limit))));
}

typedef struct {
    char *text;
    int64_t hits;
} Term;

static int rarest_first(const void *a, const void *b)
{
    int64_t left = ((const Term *)a)->hits, right = ((const Term *)b)->hits;
    return (left > right) - (left < right);
}

/* Weighing every hit of every term would take seconds among a million messages. So it weighs all
 * hits of the rare terms, and the newest messages that have two terms or more. */
static void add_old_hits(Search *search, GStrv all_terms)
{
#define BEST_OLD BEST_HITS("search_old", BM25("search_old"))
    guint count = g_strv_length(all_terms), rare = 0, weighed = 0;
    g_autofree Term *sorted = g_new(Term, count);
    for (guint i = 0; i < count; i++)
        sorted[i] = (Term){all_terms[i], estimate_hits(search->db, all_terms[i])};
    qsort(sorted, count, sizeof *sorted, rarest_first);

    g_autofree char **terms = g_new(char *, count);
    guint used = 0;
    int64_t hits = 0;
    for (guint i = 0; i < count; i++) {
        if (!sorted[i].hits)
            continue;
        terms[used++] = sorted[i].text;
        hits += sorted[i].hits;
        rare += hits <= search->effort * 4;
        weighed += hits <= search->effort * COUNTED_HITS_PER_EFFORT;
    }
    if (weighed < used && weighed < 2) {
        /* Too common to weigh. The score of 1 puts these last, by their age. */
        g_autofree char *all = joined(terms, used, " AND ");
        add_hits(search, BEST_HITS("search_old", "1"), all, search->limit);
    }
    for (guint i = 0; rare < weighed && i + 1 < weighed && i < MAX_LEADING_TERMS; i++) {
        g_autofree char *rest = joined(terms + i + 1, weighed - i - 1, " OR ");
        g_autofree char *several = g_strdup_printf("\"%s\" AND %s", terms[i], rest);
        add_hits(search, BEST_OLD, several, search->effort);
    }
    g_autofree char *any = joined(terms, MIN(MAX(rare, 1), used), " OR ");
    if (weighed)
        add_hits(search, BEST_OLD, any, search->effort * (rare ? 4 : 1));
}

static int best_first(const void *a, const void *b)
{
    const FoundMessage *left = *(FoundMessage *const *)a, *right = *(FoundMessage *const *)b;
    if (left->score != right->score)
        return left->score > right->score ? -1 : 1;
    return (left->id < right->id) - (left->id > right->id);
}

static char *chat_filter_of(Db *db, const SearchScope *scope)
{
    g_autofree char *word = g_strdup_printf(SEARCH_CHAT_SIGN "%" G_GINT64_FORMAT, scope->chat_id);
    bool is_minor = scope->chat_id && estimate_hits(db, word) * 10 <
                                          sql_int(db, "SELECT max(id) FROM messages", NULL);
    return is_minor ? g_strdup_printf(" AND \"%s\"", word) : g_strdup("");
}

GPtrArray *search_best(Db *db, GStrv terms, const SearchScope *scope, int64_t limit, int64_t effort)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(found_message_record.free);
    g_autofree char *chat_filter = chat_filter_of(db, scope);
    Search search = {db, scope, ids_in_time(db, scope), limit, effort, chat_filter, found};
    g_autofree char *any = joined(terms, g_strv_length(terms), " OR ");
    add_hits(&search, BEST_HITS("search_new", BM25("search_new")), any, effort * 4);
    add_old_hits(&search, terms);

    g_ptr_array_sort(found, best_first);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < found->len;) {
        int64_t *id = &((FoundMessage *)found->pdata[i])->id;
        if (i >= limit || g_hash_table_contains(seen, id))
            g_ptr_array_remove_index(found, i);
        else
            i += (guint)g_hash_table_add(seen, id);
    }
    return found;
}

GPtrArray *search_all(Db *db, GStrv terms, const SearchScope *scope, int64_t limit)
{
    g_autofree char *all = joined(terms, g_strv_length(terms), " AND ");
    g_autofree char *query = g_strconcat("words: ", all, NULL);
    IdRange ids = ids_in_time(db, scope);
    return sql_all(db, &found_message_record,
                   "SELECT " FOUND "FROM messages WHERE id IN ("
                   "SELECT id FROM (" NEWEST_HITS(
                       "search_new", "0") ") UNION ALL "
                                          "SELECT id FROM (" NEWEST_HITS(
                                              "search_old", "0") ")) ORDER BY id DESC LIMIT ?11",
                   SQL(SCOPE(scope, ids), TEXT(query), INT(limit)));
}

GPtrArray *search_latest(Db *db, const SearchScope *scope, int64_t offset, int64_t limit)
{
#define LATEST(chat)                                                                               \
    "SELECT " FOUND "FROM messages WHERE " chat " AND id BETWEEN ?8 AND ?9 AND " IN_SCOPE          \
    " AND" NO_COPY "ORDER BY id DESC LIMIT ?10 OFFSET ?11"
    IdRange ids = ids_in_time(db, scope);
    return sql_all(db, &found_message_record,
                   scope->chat_id ? LATEST("chat_id = ?1") : LATEST("true"),
                   SQL(SCOPE(scope, ids), INT(limit), INT(offset)));
}

GPtrArray *search_around(Db *db, const FoundMessage *message, const SearchScope *scope)
{
#define BESIDE(comparison, order)                                                                  \
    "SELECT * FROM (SELECT id FROM messages WHERE chat_id = ?10 AND id " comparison " ?11 "        \
    "AND kind <> 'reaction' AND" NO_COPY "ORDER BY id " order " LIMIT 2)"
    return sql_all(db, &found_message_record,
                   "SELECT " FOUND
                   "FROM messages WHERE id IN (" BESIDE("<", "DESC") " UNION ALL " BESIDE(
                       ">", "ASC") ") AND abs(sent_at - ?12) < ?13 AND " IN_SCOPE " ORDER BY id",
                   SQL(SCOPE(scope, all_ids), INT(message->chat_id), INT(message->id),
                       INT(message->sent_at), INT(3 * HOUR_MS)));
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static Db *open_scratch(void)
{
    Db *db = g_new0(Db, 1);
    db->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    sqlite3_open(":memory:", &db->handle);
    return db;
}

int64_t *search_score_texts(const GPtrArray *texts, GStrv terms)
{
    int64_t *scores = g_new0(int64_t, texts->len + 1);
    if (!*terms || !texts->len)
        return scores;
    g_autoptr(Db) db = open_scratch();
    sql_script(db,
               "CREATE VIRTUAL TABLE texts USING fts5(words, content = '', tokenize = 'ascii'); "
               "BEGIN");
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *words = words_of(texts->pdata[i]);
        sql_run(db, "INSERT INTO texts (rowid, words) VALUES (?, ?)", SQL(INT(i), TEXT(words)));
    }
    g_autofree char *any = joined(terms, g_strv_length(terms), " OR ");
    g_autoptr(GPtrArray) hits =
        sql_all(db, &found_message_record,
                "SELECT rowid AS id, " BM25("texts") " AS score FROM texts WHERE texts MATCH ?",
                SQL(TEXT(any)));
    ARRAY_EACH (const FoundMessage, hit, hits)
        scores[hit->id] = hit->score;
    return scores;
}
