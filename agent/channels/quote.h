/* Stores a message together with the file that it replies to. */
#pragma once

#include "store/inbox.h"
#include "store/messages.h"

/* original is the message replied to as far as the channel knows it, or NULL: its id, its text, and
 * its file. That file is stored again just before the reply, as someone else's, so that the turn
 * sees or hears it like any other. Returns what inbox_put() does for the reply. */
bool quote_put_reply(Db *db, int64_t chat_id, const Incoming *reply, const Incoming *original);
/* The same where only the original's id is given, which may be NULL. */
bool quote_put_reply_to(Db *db, int64_t chat_id, const Incoming *reply, const char *original_id);
/* Erases a message that its sender deleted, with the file that it brought along. */
void quote_delete_reply(Db *db, int64_t chat_id, const char *id);

/* Whether a message of its own may go with this one, which is so unless it is a command or has been
 * dealt with. Such a companion would otherwise start a turn by itself. */
bool quote_takes_companion(Db *db, int64_t chat_id, const Incoming *message);
/* One with the message's sender, time and place, and the content's kind and file. All is borrowed.
 */
Incoming quote_companion(const Incoming *message, const char *id, const Incoming *content);
