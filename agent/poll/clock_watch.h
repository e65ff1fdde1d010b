/* Notices that the clock has jumped, and mends what a wrong one left behind: see store/leaps.h. */
#pragma once

#include "poll/channel_thread.h"

/* Call at the start of each pass, before anything is judged by run->now. Returns whether the
 * clock has jumped since the pass before, as it also does in a suspend. */
bool clock_watch_tend(Run *run);
/* After the clock has gone back, mends what lies ahead of the time that this channel tells. Call
 * before anything is done for its chats. */
void clock_watch_settle(Run *run, const ChannelThread *thread);
