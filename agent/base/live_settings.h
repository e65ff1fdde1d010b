/* Follows changes to .env while a process runs. */
#pragma once

#include "base/settings.h"

/* The settings as .env has them now. When it is broken, sets error and gives the last good ones.
 * Whatever this has returned stays valid, as other threads may still hold it. */
const Settings *settings_latest(const Settings *known, GError **error);

/* A copy beside it lets the next poll go on when .env has been broken meanwhile. */
void settings_keep_as_good(const Settings *settings);
/* NULL when there is no such copy. */
Settings *settings_load_last_good(const char *home);
