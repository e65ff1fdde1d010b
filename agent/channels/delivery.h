/* The two ends of a part, whether a send or a later status tells of them. Call in a transaction. */
#pragma once

#include "store/chats.h"
#include "store/outbox.h"

/* sent_at is by the service's clock. The reply's next part becomes due at next_part_at. */
void delivery_succeed(Db *db, const Outgoing *part, const char *external_id, int64_t sent_at,
                      int64_t next_part_at);
/* Gives the part up and tells the owner, once a reply, unless that could only fail alike. */
void delivery_fail(Db *db, const Settings *settings, const Chat *chat, const Outgoing *part,
                   const char *problem);
