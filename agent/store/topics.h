/* Where our words belong in a chat that has topics. NULL is its general part. */
#pragma once

#include "store/db.h"

/* That of the turn's messages or job. Without such a turn, as for the reply to a command, that of
 * the message that was just dealt with. */
char *topic_in_hand(Db *db, int64_t chat_id, int64_t turn_id);
/* The same for the chat's running turn. */
char *topic_at_work(Db *db, int64_t chat_id);
