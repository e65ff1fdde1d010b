/* A copy of the database as it stands at one moment, whoever else is writing. */
#pragma once

#include "base/file.h"
#include "store/db.h"

/* Replaces the file at path. */
bool snapshot_write(Db *db, const char *path, GError **error);
/* Returns a file that has no name, so that no kill can leave it behind. It has path only while it
 * is empty. */
Fd snapshot_take_unnamed(Db *db, const char *path, GError **error);
