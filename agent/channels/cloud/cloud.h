/* The WhatsApp Cloud API channel's offers to the rest of the program. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#define CLOUD_CHANNEL "cloud"

/* Stores a webhook's messages and statuses; check its signature first. Safe to repeat. After a
 * failure Meta must deliver it again. */
bool cloud_api_store(Db *db, const Settings *settings, const cJSON *payload, GError **error);

/* Whether the settings that the webhook listener needs are there; an error says the fix. */
bool cloud_api_can_listen(const Settings *settings, GError **error);
/* Asks Meta about the number. Returns a line for doctor; an error says the fix. */
char *cloud_api_check(const Settings *settings, Db *db, GError **error);
