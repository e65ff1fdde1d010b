/* The workspace under its lock, and the stored picture of it that checkpoints are made from. */
#pragma once

#include "store/checkpoints.h"
#include "workspace/blobs.h"
#include "workspace/workspace.h"

/* A hash of the blobs that the last pruning kept; unset once more may have been added. */
#define VARIABLE_PACKED "checkpoints_packed"

typedef struct {
    Db *db;
    Fd root;
    Fd lock; /* Its change time is the last sign of life of whoever held it. */
    Blobs *blobs;
    GHashTable *entries; /* Path to Entry, as stored. */
    GHashTable *scope;   /* The paths that an update looks at; while empty, it looks at all. */
} Ledger;

/* Takes the lock, and closes the checkpoint of an interrupted call. Call outside a transaction. */
Ledger *ledger_open(Db *db, const Settings *settings, int64_t wait_ms, GError **error);
void ledger_close(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

/* Narrows later updates to the paths so given, and the folders that lead to them. */
void ledger_look_at(Ledger *ledger, const char *path);

/* Keeps the present state, and returns the id of an open checkpoint, or 0 on failure. With a file,
 * it covers only what workspace_put() of that file can change. */
int64_t ledger_open_checkpoint(Ledger *ledger, int64_t turn_id, int64_t call_id, const char *file,
                               GError **error);

/* Keeps what differs from the stored picture. With a checkpoint (else 0), the differences become
 * its changes and it is closed. After a failure the ledger can only be closed. */
bool ledger_update(Ledger *ledger, int64_t checkpoint_id, GError **error);

void ledger_show_life(const Ledger *ledger);
#define LEDGER_PULSE_MS 20 /* How often a call in progress does. */

/* Whether a content stands for something that could not be kept. */
bool ledger_is_unkept(const char *content);
