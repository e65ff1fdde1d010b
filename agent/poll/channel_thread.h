/* Keeps one channel open and receiving on a thread of its own, so that none can hold up another,
 * and records its health. Call these from the loop's thread. */
#pragma once

#include "channels/channel.h"
#include "poll/run.h"

typedef struct ChannelThread ChannelThread;

ChannelThread *channel_thread_new(Run *run, const ChannelOps *ops);
/* Lets the tasks under way finish, until the deadline. */
void channel_thread_await_tasks(ChannelThread *thread, int64_t deadline);
/* Starts to close it, without waiting. */
void channel_thread_cancel(ChannelThread *thread);
/* Waits until it is closed. */
void channel_thread_free(ChannelThread *thread);

const ChannelOps *channel_thread_ops(const ChannelThread *thread);
/* How far the service's clock is ahead of ours; 0 if they agree, or it does not say. */
int64_t channel_thread_clock_lead(const ChannelThread *thread);
/* Whether that is still unknown. Listening ends this. */
bool channel_thread_lacks_time(const ChannelThread *thread);
/* Open, with everything that had arrived stored. */
bool channel_thread_is_ready(const ChannelThread *thread);

/* Opens it when its back-off allows, and keeps its health current. */
void channel_thread_tend(ChannelThread *thread);
/* Has it closed, and opened again under the present settings. */
void channel_thread_renew(ChannelThread *thread);
bool channel_thread_is_stale(const ChannelThread *thread); /* Until that has happened. */
/* Lets it wait for more; until then it only catches up. */
void channel_thread_listen(ChannelThread *thread);

/* Runs work on another thread while the channel is held open, then finish on the loop's.
 * Only for a ready thread. */
void channel_thread_start_task(ChannelThread *thread,
                               void (*work)(Channel *channel, GCancellable *cancel, void *data),
                               void (*finish)(void *data), void *data);
