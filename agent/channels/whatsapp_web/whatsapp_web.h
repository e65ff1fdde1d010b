/* The WhatsApp Web channel: a linked device of an ordinary account. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

/* For `doctor`: starts Chromium, loads the page and checks the bridge against it. Returns a line
 * that describes what it found, or an error that says the fix (ERROR_UNLINKED when the browser
 * works but no phone is linked). It takes the run lock itself, waiting for a `poll` to end; beside
 * `serve` it reports what that run has found. */
char *whatsapp_web_check(const Settings *settings, Db *db, GError **error);
