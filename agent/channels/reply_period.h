/* Some services let us write only for a while after the other side did: ChannelOps.reply_period_ms.
 */
#pragma once

#include "store/chats.h"

/* Always true on a channel without such a rule. */
bool reply_period_is_open(Db *db, const Chat *chat);
/* The service says that it is closed: until a message that was sent after this time. */
void reply_period_close(Db *db, int64_t chat_id, int64_t time);
