/* Sends the daily briefing, with today's events and the count of unread mail. */
#pragma once

#include "poll/channel_thread.h"

/* The calendar and the mailbox are taken to be the first owner's, so only they get that news. It
 * is gathered on another thread. */
void briefer_start(Run *run, ChannelThread *thread, const Chat *chat, bool is_first_owner,
                   int64_t now);
