#include "store/traces.h"

#include "store/search_index.h"
#include "store/sql.h"

#define OF_ENDED_TURN "turn_id NOT IN (SELECT id FROM turns WHERE ended_at IS NULL)"

static const struct {
    const char *table, *column, *condition;
    const char *change; /* In place of an update of the column. */
} places[] = {
    {"messages", "text", "state = 'done' AND NOT (" IS_SEARCHABLE ")"},
    {"messages", "quoted", "true"},
    {"outbox", "text", "state NOT IN ('pending', 'sending')"},
    {"questions", "text", "answer NOT NULL"},
    {"turns", "request", "ended_at NOT NULL"},
    {"turns", "input", "ended_at NOT NULL"},
    {"turns", "plan", "ended_at NOT NULL"},
    {"calls", "arguments", OF_ENDED_TURN},
    {"calls", "summary", OF_ENDED_TURN},
    {"calls", "identity", OF_ENDED_TURN},
    {"calls", "result", OF_ENDED_TURN},
    {"calls", "receipt", OF_ENDED_TURN},
    {"calls", "links", OF_ENDED_TURN},
    {"steps", "text", "true"},
    {"steps", "calls", "true"},
    {"pieces", "text", "true", "UPDATE pieces SET text = scrub(text), hash = NULL"},
    {"reminders", "text", "state <> 'pending'"},
    {"proposals", "fact", "traces IS NULL", "DELETE FROM proposals"},
    {"summaries", "text", "true", "DELETE FROM summaries"},
    /* As one line, since /forget finds a fact by the words of its place too. */
    {"fact_edits", "replace(printf('%s %s %s', heading, parents, lines), char(10), ' ')", "true",
     "DELETE FROM fact_edits"},
};

typedef struct {
    Scrubber scrub;
    const void *data;
} Scrubbing;

static void sql_scrub(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const Scrubbing *scrubbing = sqlite3_user_data(call);
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(call, text ? scrubbing->scrub(text, scrubbing->data) : NULL, -1, g_free);
}

static void define_scrub(Db *db, Scrubber scrub, const void *data)
{
    sqlite3_create_function_v2(db->handle, "scrub", 1, SQLITE_UTF8,
                               g_memdup2(&(Scrubbing){scrub, data}, sizeof(Scrubbing)), sql_scrub,
                               NULL, NULL, g_free);
}

/* Only reads, so that the long part keeps no writer waiting. */
static GArray *rows_with_traces(Db *db, size_t place)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT rowid FROM %s WHERE iif(%s, scrub(%s), NULL) NOT NULL",
                        places[place].table, places[place].condition, places[place].column);
    return sql_ints(db, sql, NULL);
}

int64_t traces_count(Db *db, Scrubber scrub, const void *data)
{
    define_scrub(db, scrub, data);
    int64_t count = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(GArray) rows = rows_with_traces(db, i);
        count += rows->len;
    }
    return count;
}

void traces_scrub(Db *db, Scrubber scrub, const void *data)
{
    define_scrub(db, scrub, data);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *column = places[i].column;
        g_autofree char *update =
            g_strdup_printf("UPDATE %s SET %s = scrub(%s)", places[i].table, column, column);
        g_autofree char *sql =
            g_strdup_printf("%s WHERE rowid = ? AND scrub(%s) NOT NULL",
                            places[i].change ? places[i].change : update, column);
        g_autoptr(GArray) rows = rows_with_traces(db, i);
        g_autoptr(Transaction) transaction = db_begin_lazy(db);
        for (guint row = 0; row < rows->len; row++)
            sql_run(db, sql, SQL(INT(g_array_index(rows, int64_t, row))));
        db_commit(transaction, NULL);
    }
}

#define LISTED "(SELECT value FROM json_each(?1))"

char *traces_with_turns(Db *db, const char *message_ids)
{
    return sql_text(db,
                    "SELECT json_group_array(id) FROM messages WHERE " IS_SEARCHABLE " AND id IN ("
                    "SELECT value FROM json_each(?1) UNION SELECT id FROM messages "
                    "WHERE turn_id IN (SELECT turn_id FROM messages WHERE id IN " LISTED "))",
                    SQL(TEXT(message_ids)));
}

char *traces_openings(Db *db, const char *message_ids)
{
    return sql_text(db,
                    "SELECT json_group_array(substr(text, 1, 200)) FROM messages "
                    "WHERE is_ours AND id IN " LISTED,
                    SQL(TEXT(message_ids)));
}

GArray *traces_in_reminders(Db *db, const char *chat_ids, Scrubber scrub, const void *data)
{
    define_scrub(db, scrub, data);
    return sql_ints(db,
                    "SELECT id FROM reminders WHERE state = 'pending' AND chat_id IN " LISTED
                    " AND scrub(text) NOT NULL",
                    SQL(TEXT(chat_ids)));
}

void forgetting_queue(Db *db, const char *traces)
{
    sql_run(db, "INSERT INTO forgettings (traces) VALUES (?)", SQL(TEXT(traces)));
}

char *forgetting_next(Db *db)
{
    return sql_text(db, "SELECT traces FROM forgettings ORDER BY id", NULL);
}

void forgetting_finish(Db *db, const char *traces)
{
    sql_run(db, "DELETE FROM forgettings WHERE traces = ?", SQL(TEXT(traces)));
}
