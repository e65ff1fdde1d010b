#include "store/db.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "store/sql.h"
#include "store/wal.h"

#include <sys/stat.h>

#define BUSY_TIMEOUT_MS 30000

struct Transaction {
    Db *db;
    bool is_open, is_lazy;
};

static bool fail_damaged(GError **error, const char *path, const char *damage)
{
    return fail_as(error, ERROR_DAMAGED, "%s is damaged (%s); `cronclaw doctor` can replace it",
                   path, damage);
}

bool db_verify(Db *db, GError **error)
{
    g_autofree char *finding = sql_text(db, "PRAGMA quick_check(1)", NULL);
    return db_check(db, error) &&
           (text_is(finding, "ok") || fail_damaged(error, db->path, "some of its pages are wrong"));
}

bool db_check(const Db *db, GError **error)
{
    if (db->is_damaged)
        return fail_damaged(error, db->path, db->failure);
    if (db->is_full)
        return fail_as(error, ERROR_DISK_FULL, "the disk is full; make room for %s", db->path);
    return !db->failure || fail(error, "%s: %s", db->path, db->failure);
}

Transaction *db_begin(Db *db)
{
    /* A reader that turns to writing can fail at once, so the write lock is taken first. */
    sql_script(db, db->depth++ ? "SAVEPOINT inner_work" : "BEGIN IMMEDIATE");
    return g_memdup2(&(Transaction){db, true}, sizeof(Transaction));
}

Transaction *db_begin_lazy(Db *db)
{
    if (db->depth)
        return db_begin(db);
    sql_script(db, "PRAGMA synchronous = NORMAL");
    Transaction *transaction = db_begin(db);
    transaction->is_lazy = true;
    return transaction;
}

static void end_laziness(const Transaction *transaction)
{
    if (transaction->is_lazy)
        sql_script(transaction->db, "PRAGMA synchronous = FULL");
}

static void roll_back(Db *db)
{
    sqlite3_exec(db->handle, db->depth ? "ROLLBACK TO inner_work; RELEASE inner_work" : "ROLLBACK",
                 NULL, NULL, NULL);
}

bool db_commit(Transaction *transaction, GError **error)
{
    Db *db = transaction->db;
    transaction->is_open = false;
    sql_script(db, --db->depth ? "RELEASE inner_work" : "COMMIT");
    if (db->failure)
        roll_back(db);
    end_laziness(transaction);
    return db_check(db, error);
}

void transaction_end(Transaction *transaction)
{
    if (transaction->is_open) {
        transaction->db->depth--;
        roll_back(transaction->db);
        end_laziness(transaction);
    }
    g_free(transaction);
}

/* The script that turns format version - 1 into version; NULL past the newest. */
static char *migration_to(int64_t version)
{
    g_autofree char *prefix = g_strdup_printf("agent/store/schema_%" G_GINT64_FORMAT ".", version);
    return embedded_joined(prefix);
}

static bool is_known_format(int64_t version)
{
    g_autofree char *script = migration_to(version);
    return script;
}

static int64_t format_version(Db *db)
{
    return sql_int(db, "PRAGMA user_version", NULL);
}

static bool migrate(Db *db, GError **error)
{
    int64_t version = format_version(db);
    if (version > 0 && !is_known_format(version))
        return fail(error, "%s has format %" G_GINT64_FORMAT ", from a newer cronclaw; upgrade",
                    db->path, version);
    if (!is_known_format(version + 1))
        return db_check(db, error);

    if (version > 0)
        log_info("Converting the database to a newer format");
    sql_script(db, "PRAGMA journal_mode = WAL");
    g_autoptr(Transaction) transaction = db_begin(db);
    for (version = format_version(db) + 1; is_known_format(version); version++) {
        g_autofree char *stamp =
            g_strdup_printf("PRAGMA user_version = %" G_GINT64_FORMAT, version);
        g_autofree char *script = migration_to(version);
        sql_script(db, script);
        sql_script(db, stamp);
    }
    return db_commit(transaction, error);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* A new database in its place would know none of these files, and so have them deleted. */
static bool check_not_lost(const char *state_folder, const char *path, GError **error)
{
    static const char *const signs[] = {DB_COPIES_FOLDER, "media", "checkpoints.git"};
    struct stat status;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *sign = g_build_filename(state_folder, signs[i], NULL);
        if (g_file_test(sign, G_FILE_TEST_IS_DIR))
            return (stat(path, &status) == 0 && status.st_size > 0) ||
                   fail_damaged(error, path, "it is missing or empty");
    }
    return true;
}

Db *db_open(const char *state_folder, GError **error)
{
    if (!file_make_folder(state_folder, error))
        return NULL;
    /* A checkout brings the folder with wider rights. A needless change would disturb a backup. */
    struct stat status;
    bool is_private = stat(state_folder, &status) == 0 && (status.st_mode & 0777) == 0700;
    if (!is_private && chmod(state_folder, 0700) != 0) {
        fail_errno(error, "cannot make %s private", state_folder);
        return NULL;
    }
    g_autoptr(Db) db = g_new0(Db, 1);
    db->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    db->path = g_build_filename(state_folder, DB_FILE, NULL);
    if (!check_not_lost(state_folder, db->path, error))
        return NULL;
    if (sqlite3_open(db->path, &db->handle) != SQLITE_OK)
        db->failure = g_strdup(sqlite3_errmsg(db->handle));
    else
        sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    /* FULL, because a commit is the promise on which a send or a tool call goes ahead. */
    sql_script(db,
               "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
    wal_manage(db);
    return migrate(db, error) ? g_steal_pointer(&db) : NULL;
}

void db_close(Db *db)
{
    g_hash_table_unref(db->statements);
    sqlite3_close(db->handle);
    g_free(db->path);
    g_free(db->failure);
    g_free(db);
}
