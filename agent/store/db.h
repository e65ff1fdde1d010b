/* The SQLite database, one connection per thread.
 *
 * A connection that has failed stays failed: later reads find nothing and later writes do nothing,
 * so store functions take no GError. Whatever touches the outside world first checks db_commit()
 * or db_check(), which report the first failure. */
#pragma once

#include "base/array.h"
#include "base/json.h"

#define DB_FILE "cronclaw.db"
#define DB_COPIES_FOLDER "copies"

typedef struct Db Db;

/* Opens state_folder/cronclaw.db, creating or migrating it. A newer format is refused untouched,
 * and so, with ERROR_DAMAGED, is a folder that has lost its database. */
Db *db_open(const char *state_folder, GError **error);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

bool db_check(const Db *db, GError **error);
/* Reads every page, and fails with ERROR_DAMAGED if one is wrong. */
bool db_verify(Db *db, GError **error);

/* `g_autoptr(Transaction) transaction = db_begin(db);` rolls back unless committed.
 * Transactions nest; only the outermost commit reaches the disk. */
typedef struct Transaction Transaction;
Transaction *db_begin(Db *db);
/* For bookkeeping on which no outside effect depends. It survives a kill like any other, but is
 * safe from a power cut only with the next ordinary commit, by any connection. */
Transaction *db_begin_lazy(Db *db);
bool db_commit(Transaction *transaction, GError **error);
void transaction_end(Transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_end)
