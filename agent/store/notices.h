/* Plain text for the owner, from code below the outbox. The loop's next pass sends it. */
#pragma once

#include "base/json.h"
#include "store/db.h"

/* failing_channel, which may be NULL, is used only if the owner has no other. */
void notice_add(Db *db, const char *text, const char *failing_channel);
bool notices_are_waiting(Db *db);
/* Removes them all, and returns [{text, failing_channel}], oldest first. */
cJSON *notices_take(Db *db);
