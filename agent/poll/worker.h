/* A turn's process, as the loop sees it. */
#pragma once

#include "base/process.h"
#include "poll/channel_thread.h"
#include "store/turns.h"

typedef struct {
    Run *run;
    ChannelThread *thread;
    int64_t turn_id, chat_id;
    Process *process;
    bool shows_typing;
    int64_t typing_at;
} Worker;

/* The child holds the lock too, so that no later run can begin beside it. NULL after a failure,
 * which is recorded with the turn. */
Worker *worker_start(Run *run, ChannelThread *thread, const Turn *turn, Fd lock);

/* Keeps typing shown, kills a stopped turn and records a crash. False once the process is gone. */
bool worker_tend(Worker *worker);

/* Ends the process and all its children; an unfinished turn is left for the next run. */
void worker_free(Worker *worker);
