/* The emergency stop, for the chat commands, the command line and the dashboard. */
#pragma once

#include "store/chats.h"

typedef struct {
    const char *place;  /* For the audit log, such as "the dashboard". */
    const Chat *chat;   /* Where it was typed; NULL outside a chat. */
    int64_t message_id; /* The command's, in that chat. */
} PanicSource;

/* Each returns what to answer, in Markdown. The other owners are told, and so is every other chat
 * whose work was stopped. After the commit, call wake_all(). */
char *panic_begin(Db *db, const Settings *settings, const PanicSource *source);
char *panic_end(Db *db, const Settings *settings, const PanicSource *source);
