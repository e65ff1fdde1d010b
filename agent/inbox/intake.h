/* Decides what each new message is: a command, an answer, something to note, or a request. */
#pragma once

#include "store/chats.h"

/* Handles the chat's new messages in order, as far as they need not wait for something.
 * Returns how many it handled. */
int64_t intake_chat(Db *db, const Settings *settings, const Chat *chat);

/* Reports the commands that a dead run left half done. They are not run again. */
void intake_recover(Db *db, const Settings *settings, const Chat *chat);
