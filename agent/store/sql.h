/* Typed statements, for the files of this folder alone.
 *
 *     sql_run(db, "UPDATE chats SET name = ?2 WHERE id = ?1", SQL(INT(id), TEXT(name)));
 */
#pragma once

#include "store/db.h"

#include <sqlite3.h>

typedef struct {
    enum {
        SQL_END,
        SQL_INT,
        SQL_TEXT
    } type;
    int64_t number;
    const char *text;
} SqlValue;

/* clang-format off */
#define INT(value) {SQL_INT, (int64_t)(value), NULL}
#define TEXT(value) {SQL_TEXT, 0, (value)} /* NULL binds NULL. */
/* clang-format on */
#define SQL(...) ((const SqlValue[]){__VA_ARGS__, {SQL_END, 0, NULL}})

/* Returns the number of rows changed. */
int64_t sql_run(Db *db, const char *sql, const SqlValue *values);
/* Returns the new row's id, or 0. */
int64_t sql_insert(Db *db, const char *sql, const SqlValue *values);
/* The first column of the first row: 0 or NULL when there is none. */
int64_t sql_int(Db *db, const char *sql, const SqlValue *values);
char *sql_text(Db *db, const char *sql, const SqlValue *values);
/* The first column of every row. */
GStrv sql_texts(Db *db, const char *sql, const SqlValue *values);
GArray *sql_ints(Db *db, const char *sql, const SqlValue *values);
/* An array with an object per row, keyed by column name. */
cJSON *sql_json(Db *db, const char *sql, const SqlValue *values);

/* Rows as structs. Each field is filled from the column of its name, if the query has one. */
typedef struct {
    const char *name;
    size_t offset;
    enum {
        FIELD_TEXT,
        FIELD_INT,
        FIELD_BOOL,
        FIELD_ENUM
    } type;
    const char *const *names; /* Of an enum's values, as they are stored. Ends with NULL. */
} SqlField;

/* clang-format off */
#define FIELD(Type, member) {#member, offsetof(Type, member), \
    _Generic(((Type *)0)->member, char *: FIELD_TEXT, int64_t: FIELD_INT, bool: FIELD_BOOL)}
#define ENUM_FIELD(Type, member, names) {#member, offsetof(Type, member), FIELD_ENUM, names}
/* clang-format on */

typedef struct {
    size_t size;
    const SqlField *fields; /* Ends with a NULL name. */
    GDestroyNotify free;
} SqlRecord;

/* Defines the record `prefix_record` and the function `void prefix_free(Type *)`. */
#define SQL_RECORD(Type, prefix, ...)                                                              \
    static const SqlField prefix##_fields[] = {__VA_ARGS__, {0}};                                  \
    void prefix##_free(Type *record)                                                               \
    {                                                                                              \
        sql_free_record(prefix##_fields, record);                                                  \
    }                                                                                              \
    static const SqlRecord prefix##_record = {sizeof(Type), prefix##_fields,                       \
                                              (GDestroyNotify)prefix##_free}

void sql_free_record(const SqlField *fields, void *record);
GPtrArray *sql_all(Db *db, const SqlRecord *record, const char *sql, const SqlValue *values);
/* NULL when there is no row. */
void *sql_one(Db *db, const SqlRecord *record, const char *sql, const SqlValue *values);

struct Db {
    sqlite3 *handle;
    GHashTable *statements; /* By their text, which therefore never holds a value. */
    char *path;
    char *failure;
    bool is_damaged, is_full; /* That is the failure. */
    int depth;                /* Of open transactions. */
    int log_frames;           /* In the write-ahead log, after this connection's latest commit. */
};

/* Runs several statements that take no values. */
void sql_script(Db *db, const char *sql);
