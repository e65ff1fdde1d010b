/* Upkeep that follows from changes to the stored messages. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* Removes the last copies of deleted messages and of forgotten words, and tends the search
 * index. It can take long. Call it outside any transaction. It writes nothing when there is nothing
 * to do. */
void memory_tidy(Db *db, const Settings *settings);
