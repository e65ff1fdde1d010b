#include "store/search_index.h"

#include "base/log.h"
#include "base/words.h"
#include "store/sql.h"
#include "store/variables.h"

#define VARIABLE_INDEXED "search_indexed"     /* The id of the last message that was read. */
#define VARIABLE_AGED "search_aged"           /* And of the last that went to search_old. */
#define VARIABLE_HAS_DELETED "search_deleted" /* search_old has yet to be rewritten. */

#define NEW_MESSAGES 1000 /* search_new keeps at least as many, and at most twice that. */
#define STEP_MESSAGES 5000
#define REFRESH_MESSAGES 500
#define UNTIDY_MESSAGES 100
#define STEP_PAUSE_US 15000 /* Lets other writers take their turn. */

#define INDEX_INTO(table)                                                                          \
    "INSERT INTO " table " (rowid, words, speaker, chat) "                                         \
    "SELECT id, words_of(text || ' ' || ifnull(media_name, '')), words_of(sender_name), "          \
    "'" SEARCH_CHAT_SIGN "' || chat_id FROM messages WHERE " IS_SEARCHABLE
#define NOTE_SPANS(condition)                                                                      \
    "INSERT INTO search_spans SELECT id / 1000, min(sent_at), max(sent_at) FROM messages "         \
    "WHERE " condition " GROUP BY 1 ON CONFLICT DO UPDATE SET "                                    \
    "first_at = min(first_at, excluded.first_at), last_at = max(last_at, excluded.last_at)"

static void sql_words_of(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(call, words_of(text ? text : ""), -1, g_free);
}

static int64_t last_id(Db *db)
{
    return sql_int(db, "SELECT max(id) FROM messages", NULL);
}

static int64_t backlog(Db *db)
{
    return last_id(db) - variable_int(db, VARIABLE_INDEXED);
}

static bool has_changes(Db *db)
{
    return sql_int(db, "SELECT 1 FROM search_changes", NULL);
}

static void index_changes(Db *db, int64_t indexed)
{
#define CHANGED "IN (SELECT message_id FROM search_changes)"
    if (sql_run(db, "DELETE FROM search_old WHERE rowid " CHANGED, NULL))
        variable_set_int(db, VARIABLE_HAS_DELETED, 1);
    if (sql_run(db, "DELETE FROM search_new WHERE rowid " CHANGED, NULL))
        sql_script(db, "INSERT INTO search_new (search_new) VALUES ('optimize')");
    sql_run(db, INDEX_INTO("search_new") " AND +id <= ? AND id " CHANGED, SQL(INT(indexed)));
    sql_run(db, NOTE_SPANS("id " CHANGED), NULL);
    sql_run(db, "DELETE FROM search_changes", NULL);
}

static void age(Db *db, int64_t up_to)
{
#define AGING                                                                                      \
    "FROM search_new WHERE rowid <= ? "                                                            \
    "AND (SELECT expires_at IS NULL FROM messages WHERE id = search_new.rowid)"
    sql_run(db,
            "INSERT INTO search_old (rowid, words, speaker, chat) "
            "SELECT rowid, words, speaker, chat " AGING,
            SQL(INT(up_to)));
    if (sql_run(db, "DELETE " AGING, SQL(INT(up_to))))
        sql_script(db, "INSERT INTO search_new (search_new) VALUES ('optimize')");
    variable_set_int(db, VARIABLE_AGED, up_to);
}

static void index_next(Db *db, int64_t indexed)
{
#define NEXT "id > ?1 AND id <= ?2"
    int64_t end = sql_int(
        db, "SELECT max(id) FROM (SELECT id FROM messages WHERE id > ? ORDER BY id LIMIT ?)",
        SQL(INT(indexed), INT(STEP_MESSAGES)));
    if (!end)
        return;
    int64_t aged = variable_int(db, VARIABLE_AGED);
    int64_t old_enough = MIN(end, last_id(db) - NEW_MESSAGES);
    if (old_enough >= aged + NEW_MESSAGES)
        age(db, aged = old_enough);
    if (aged > indexed)
        sql_run(db, INDEX_INTO("search_old") " AND " NEXT " AND expires_at IS NULL",
                SQL(INT(indexed), INT(aged)));
    sql_run(db, INDEX_INTO("search_new") " AND " NEXT " AND (id > ?3 OR expires_at NOT NULL)",
            SQL(INT(indexed), INT(end), INT(aged)));
    sql_run(db, NOTE_SPANS(NEXT), SQL(INT(indexed), INT(end)));
    variable_set_int(db, VARIABLE_INDEXED, end);
}

static bool step(Db *db)
{
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    sqlite3_create_function(db->handle, "words_of", 1, SQLITE_UTF8, NULL, sql_words_of, NULL, NULL);
    int64_t indexed = variable_int(db, VARIABLE_INDEXED);
    if (has_changes(db))
        index_changes(db, indexed);
    index_next(db, indexed);
    return db_commit(transaction, NULL);
}

void search_index_refresh(Db *db)
{
    int64_t waiting = backlog(db);
    if (waiting <= REFRESH_MESSAGES && (waiting > 0 || has_changes(db)))
        step(db);
}

void search_index_catch_up(Db *db)
{
    int64_t told = -1;
    while ((backlog(db) > 0 || has_changes(db)) && step(db) && backlog(db) > REFRESH_MESSAGES) {
        int64_t tenths = variable_int(db, VARIABLE_INDEXED) * 10 / MAX(last_id(db), 1);
        if (tenths > told)
            log_info("Indexing the messages for search: %d%%", (int)(told = tenths) * 10);
        g_usleep(STEP_PAUSE_US);
    }
    search_index_refresh(db);
    if (told >= 0 && db_check(db, NULL))
        log_info("Indexing the messages for search: done");
}

bool search_index_is_untidy(Db *db)
{
    return backlog(db) >= UNTIDY_MESSAGES || has_changes(db) ||
           variable_int(db, VARIABLE_HAS_DELETED);
}

/* A negative number of pages merges everything into one segment, which drops what was deleted. */
static bool rewrite_some(Db *db)
{
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    int before = sqlite3_total_changes(db->handle);
    sql_script(db, "INSERT INTO search_old (search_old, rank) VALUES ('merge', -300)");
    bool has_merged = sqlite3_total_changes(db->handle) - before > 1;
    variable_set_int(db, VARIABLE_HAS_DELETED, has_merged);
    return db_commit(transaction, NULL) && has_merged;
}

void search_index_tidy(Db *db)
{
    search_index_catch_up(db);
    while (variable_int(db, VARIABLE_HAS_DELETED) && rewrite_some(db))
        g_usleep(STEP_PAUSE_US);
}
