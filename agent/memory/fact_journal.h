/* Makes a change to MEMORY.md and its record in the store one step.
 *
 * The old text is put aside first, and the transaction that has the record marks it as spent. If
 * that never commits, the old text comes back. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* As facts_edit(), inside the transaction that records the change. */
bool fact_journal_edit(Db *db, const Settings *settings, void (*edit)(GString *file, void *data),
                       void *data, GError **error);
/* Takes back a change that a kill left unrecorded, and removes the text that was put aside. */
void fact_journal_settle(Db *db, const Settings *settings);
