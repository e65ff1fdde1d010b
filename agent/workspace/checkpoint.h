/* Records what one call changes in the workspace. Call these outside a transaction. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

typedef struct Checkpoint Checkpoint;

/* Waits for the workspace's lock and keeps the present state durably, so that even an interrupted
 * call can be undone. For a call that only puts one file, name it: then no other is read or kept.
 * NULL covers the whole workspace. */
Checkpoint *checkpoint_begin(Db *db, const Settings *settings, int64_t turn_id, int64_t call_id,
                             const char *file, GError **error);
/* Frees the checkpoint. Returns a count that names no file, such as "2 files created",
 * or "" when nothing changed. */
char *checkpoint_end(Checkpoint *checkpoint, GError **error);

/* Forgets the checkpoints made before a time. Does nothing while a call has the workspace. */
void checkpoints_prune(Db *db, const Settings *settings, int64_t before);
