/* For a chat whose reply period is over (channels/reply_period.h). */
#pragma once

#include "store/chats.h"

/* What waits for an owner moves to a healthy chat of theirs on another channel; all else stays
 * held. Returns whether anything was queued elsewhere. */
bool divert_waiting(Db *db, const Settings *settings, const Chat *chat);
