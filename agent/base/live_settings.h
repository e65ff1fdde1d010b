/* Follows changes to .env while a process runs. */
#pragma once

#include "base/settings.h"

/* The settings as .env has them now. When it is broken, sets error and gives the last good ones.
 * Whatever this has returned stays valid, as other threads may still hold it. */
const Settings *settings_latest(const Settings *known, GError **error);

/* A copy beside it lets the next poll go on when .env has been broken meanwhile. Returns
 * whether the copy was another. */
bool settings_keep_as_good(const Settings *settings);
/* When .env is broken, sets mistake and gives that copy's settings. When it is gone or empty though
 * there is a copy, fails: the defaults would take every chat off its list. */
Settings *settings_load_or_last_good(const char *home, GError **mistake, GError **error);
