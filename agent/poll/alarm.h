/* Tells the owners why nothing is answered, when the store cannot hold a notice. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* Tells them once that the disk is nearly full, while every channel still can. */
void alarm_watch_disk(Db *db, const Settings *settings);

/* Call after a run; either argument may be NULL. Only a damaged database or a full
 * disk is told, and once for as long as runs keep failing. */
void alarm_raise(const Settings *settings, const GError *failure);
