/* The messages that one turn answers. */
#pragma once

#include "store/chats.h"
#include "store/turns.h"

/* Gives the turn as many of its chat's queued messages as a prompt can show whole beside those
 * that it has; a turn that has none gets at least one. Returns how many. Needs a transaction. */
guint batch_fill(Db *db, const Settings *settings, int64_t chat_id, int64_t turn_id);

/* Whether anybody waits for a reply. In a group most turns end in silence, and a job has nobody. */
bool batch_expects_reply(Db *db, const Turn *turn);
