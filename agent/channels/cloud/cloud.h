/* What the files of the Cloud API channel share. */
#pragma once

#include "base/settings.h"
#include "store/db.h"

#define CLOUD_CHANNEL "cloud"

/* ChannelOps.store_webhook. */
bool cloud_api_store(Db *db, const Settings *settings, const cJSON *payload, GError **error);
