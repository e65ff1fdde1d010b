#include "store/sql.h"

#include <string.h>

/* Statements are kept for the next use, but hold no lock and none of the caller's text. */
static void put_away(sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, put_away)

static void record_failure(Db *db)
{
    int cause = sqlite3_system_errno(db->handle);
    int code = sqlite3_errcode(db->handle) & 0xff;
    bool is_io = code == SQLITE_IOERR && cause;
    db->is_damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    db->is_full |= code == SQLITE_FULL ||
                   ((is_io || code == SQLITE_CANTOPEN) && (cause == ENOSPC || cause == EDQUOT));
    if (!db->failure)
        db->failure =
            g_strconcat(sqlite3_errmsg(db->handle), is_io ? ": " : NULL, g_strerror(cause), NULL);
}

void sql_script(Db *db, const char *sql)
{
    if (!db->failure && sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        record_failure(db);
}

static sqlite3_stmt *prepare(Db *db, const char *sql, const SqlValue *values)
{
    if (db->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    int status = SQLITE_OK;
    if (!statement) {
        status = sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL);
        g_hash_table_insert(db->statements, g_strdup(sql), statement);
    }
    for (int i = 0; status == SQLITE_OK && values && values[i].type != SQL_END; i++)
        status = values[i].type == SQL_INT
                     ? sqlite3_bind_int64(statement, i + 1, values[i].number)
                     : sqlite3_bind_text(statement, i + 1, values[i].text, -1, SQLITE_STATIC);
    if (status != SQLITE_OK)
        record_failure(db);
    return statement;
}

static bool next_row(Db *db, sqlite3_stmt *statement)
{
    if (db->failure)
        return false;
    int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        record_failure(db);
    return status == SQLITE_ROW;
}

static const char *column_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

int64_t sql_run(Db *db, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    while (next_row(db, statement))
        continue;
    return db->failure ? 0 : sqlite3_changes(db->handle);
}

int64_t sql_insert(Db *db, const char *sql, const SqlValue *values)
{
    return sql_run(db, sql, values) ? sqlite3_last_insert_rowid(db->handle) : 0;
}

int64_t sql_int(Db *db, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    return next_row(db, statement) ? sqlite3_column_int64(statement, 0) : 0;
}

char *sql_text(Db *db, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    return next_row(db, statement) ? g_strdup(column_text(statement, 0)) : NULL;
}

GStrv sql_texts(Db *db, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    while (next_row(db, statement))
        if (column_text(statement, 0))
            g_strv_builder_add(texts, column_text(statement, 0));
    return g_strv_builder_end(texts);
}

GArray *sql_ints(Db *db, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    GArray *numbers = g_array_new(false, false, sizeof(int64_t));
    while (next_row(db, statement))
        g_array_append_vals(numbers, &(int64_t){sqlite3_column_int64(statement, 0)}, 1);
    return numbers;
}

cJSON *sql_json(Db *db, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    cJSON *rows = cJSON_CreateArray();
    while (next_row(db, statement)) {
        cJSON *row = json_append_object(rows);
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            const char *name = sqlite3_column_name(statement, i);
            int type = sqlite3_column_type(statement, i);
            if (type == SQLITE_NULL)
                cJSON_AddNullToObject(row, name);
            else if (type == SQLITE_TEXT)
                json_add_text(row, name, column_text(statement, i));
            else
                cJSON_AddNumberToObject(row, name, sqlite3_column_double(statement, i));
        }
    }
    return rows;
}

static int index_of(const char *const *names, const char *name)
{
    int index = 0;
    while (names[index + 1] && g_strcmp0(names[index], name) != 0)
        index++;
    return index;
}

static void *read_record(const SqlRecord *record, sqlite3_stmt *statement)
{
    char *row = g_malloc0(record->size);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        const SqlField *field = record->fields;
        while (field->name && strcmp(field->name, name) != 0)
            field++;
        if (!field->name)
            continue;
        void *slot = row + field->offset;
        if (field->type == FIELD_TEXT)
            *(char **)slot = g_strdup(column_text(statement, i));
        else if (field->type == FIELD_INT)
            *(int64_t *)slot = sqlite3_column_int64(statement, i);
        else if (field->type == FIELD_ENUM)
            *(int *)slot = index_of(field->names, column_text(statement, i));
        else
            *(bool *)slot = sqlite3_column_int64(statement, i) != 0;
    }
    return row;
}

void sql_free_record(const SqlField *fields, void *record)
{
    for (; fields->name; fields++)
        if (fields->type == FIELD_TEXT)
            g_free(G_STRUCT_MEMBER(char *, record, (glong)fields->offset));
    g_free(record);
}

GPtrArray *sql_all(Db *db, const SqlRecord *record, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    GPtrArray *rows = g_ptr_array_new_with_free_func(record->free);
    while (next_row(db, statement))
        g_ptr_array_add(rows, read_record(record, statement));
    return rows;
}

void *sql_one(Db *db, const SqlRecord *record, const char *sql, const SqlValue *values)
{
    g_autoptr(sqlite3_stmt) statement = prepare(db, sql, values);
    return next_row(db, statement) ? read_record(record, statement) : NULL;
}
