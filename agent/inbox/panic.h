/* The emergency stop, for the chat commands, the command line and the dashboard. */
#pragma once

#include "store/db.h"

/* Each returns what to tell the owner. After the commit, call wake_all(). */
const char *panic_begin(Db *db);
const char *panic_end(Db *db);
