/* What Telegram and the Cloud API need to look up, since their events name things only by id. */
#pragma once

#include "store/messages.h"

/* The allowed chat that has moved to this address, or NULL. */
Chat *external_chat_at(Db *db, const char *channel, const char *address);
/* The text of a message of the chat, theirs or ours, by the service's id; NULL when unknown. */
char *external_text(Db *db, int64_t chat_id, const char *external_id);
/* The service's id of the last message that the chat sent, or NULL. */
char *external_last_received(Db *db, int64_t chat_id);
/* A message that the chat sent, by the service's id; NULL when unknown. */
Message *external_message(Db *db, int64_t chat_id, const char *external_id);
