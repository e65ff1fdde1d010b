/* Empties the outbox: in order within a chat, and all chats at once. */
#pragma once

#include "poll/channel_thread.h"

/* Starts the sends that are due on a ready thread. */
void sender_tend(Run *run, ChannelThread *thread);
