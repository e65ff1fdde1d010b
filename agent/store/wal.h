/* Checkpoints of SQLite's write-ahead log, which never run beside a writer.
 *
 * In SQLite before 3.51.3, and so in Debian 12's, a checkpoint can lose commits if another
 * connection starts the log afresh just as it begins (sqlite.org/wal.html#walresetbug). Only a
 * writer does that, so a second connection holds the write lock meanwhile. The checkpoint at the
 * last close is safe, since no other connection exists then. */
#pragma once

#include "store/db.h"

/* Replaces the connection's automatic checkpoints. */
void wal_manage(Db *db);
/* Leaves no earlier page in the log. False when readers or writers were in the way. Call it outside
 * any transaction. */
bool wal_empty(Db *db);
