/* A checkpoint is what one call changed in the workspace, with the contents before and after, so
 * that it can be undone. Call these outside a transaction. */
#pragma once

#include "base/clock.h"
#include "workspace/content.h"
#include "workspace/journal.h"

#define CHECKPOINT_WAIT_MS (5 * MINUTE_MS) /* For the journal. */

/* Records changes whose contents are among the journal's blobs, and carries them out. Returns their
 * receipt. */
char *checkpoint_apply(Journal *journal, int64_t turn_id, int64_t call_id, const GPtrArray *changes,
                       GError **error);

/* The same for putting bytes at a path, with the folders that lead to it. The file keeps its mode.
 */
char *checkpoint_write(Journal *journal, int64_t turn_id, int64_t call_id, const char *path,
                       GBytes *bytes, GError **error);

/* Forgets the checkpoints made before a time. Does nothing while a call has the workspace. */
void checkpoints_prune(Db *db, const Settings *settings, int64_t before);
