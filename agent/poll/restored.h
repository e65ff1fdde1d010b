/* The first run after a restore: see store/restore.h. */
#pragma once

#include "channels/channel.h"

/* Call when a channel has first caught up, before anything is done for its chats. It dates the
 * restore, passes over what was due before then, and tells whom that concerns. */
void restored_settle(Db *db, const Settings *settings, const ChannelOps *ops,
                     int64_t clock_lead_ms);
