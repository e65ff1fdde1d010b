/* The Telegram channel's offers to the rest of the program. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#define TELEGRAM_CHANNEL "telegram"

/* Adds an entry to the menu of commands. Call before the channel opens; name has no slash. */
void telegram_add_command(const char *name, const char *help);

/* Asks Telegram, without taking any update. Returns a line for doctor; an error says the fix. */
char *telegram_check(const Settings *settings, Db *db, GError **error);
