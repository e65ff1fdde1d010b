/* The listener for the WhatsApp Cloud API's webhooks. */
#pragma once

#include "base/settings.h"
#include "web/server.h"

/* Borrows the settings until web_server_stop(). Does not start without the app secret. */
WebServer *webhook_start(const Settings *settings, GError **error);
bool webhook_is_needed(const Settings *settings);
