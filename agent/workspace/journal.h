/* The one way in which the workspace is changed: all of a set of changes, or none.
 *
 * The new files are first written beside the workspace, in state/stages. One commit then records
 * the changes as pending, after which only renaming and removing is left. If the process dies in
 * between, whoever opens the journal next does the rest. */
#pragma once

#include "store/changes.h"
#include "workspace/blobs.h"
#include "workspace/workspace.h"

#define STAGES_FOLDER "stages"

typedef struct {
    Db *db;
    Fd root, stages, lock;
    Blobs *blobs;
    guint prepared; /* Files so far. */
} Journal;

/* Takes the workspace's lock and finishes what is pending. Call outside a transaction. */
Journal *journal_open(Db *db, const Settings *settings, int64_t wait_ms, GError **error);
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

/* Writes a change's new file, and makes that its source. */
bool journal_prepare(Journal *journal, Change *change, GBytes *bytes, GError **error);

/* Makes the sources and the added blobs durable. The changes are sorted by path. The caller adds
 * its own records to the transaction, and hands it to journal_finish(). */
Transaction *journal_begin(Journal *journal, const GPtrArray *changes, GError **error);
/* Commits, and changes the workspace. A path that cannot be changed, or that was edited at the last
 * moment, stays as it is and gets a `problem`. */
bool journal_finish(Journal *journal, Transaction *transaction, const GPtrArray *changes,
                    GError **error);
