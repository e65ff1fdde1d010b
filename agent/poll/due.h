/* What the clock sets off: reminders, jobs and the daily briefing. */
#pragma once

#include "poll/channel_thread.h"

/* Queues what is due on a ready channel, each in one transaction, and has the loop wake for the
 * next. However many occurrences were missed, each thing comes once. Writes nothing when nothing is
 * due. */
void due_tend(Run *run, ChannelThread *thread);
