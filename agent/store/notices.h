/* Plain text for the owner, from code below the outbox. The loop's next pass sends it. */
#pragma once

#include "base/json.h"
#include "base/settings.h"
#include "store/db.h"

/* For every owner, but not on failing_channel, which may be NULL. */
void notice_add(Db *db, const char *text, const char *failing_channel);
/* About trouble in a chat. If that is an owner's, no other owner is told. */
void notice_add_about(Db *db, const char *text, int64_t chat_id);
/* For each owner who has a chat on the channel. If none has, as notice_add(). */
void notice_add_for_each(Db *db, const Settings *settings, const char *text, const char *channel);
bool notices_are_waiting(Db *db);
/* Removes them all, and returns [{text, failing_channel, chat_id}], oldest first. */
cJSON *notices_take(Db *db);
