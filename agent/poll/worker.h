/* The process of a turn or of a chat command that may wait, as the loop sees it. */
#pragma once

#include "base/process.h"
#include "poll/channel_thread.h"
#include "store/messages.h"
#include "store/turns.h"

typedef struct {
    Run *run;
    ChannelThread *thread;
    int64_t turn_id, chat_id; /* turn_id is 0 for a command. */
    Process *process;
    bool shows_typing;
    int64_t typing_at, progress_at, must_end_at;
    bool is_owners;
    int64_t command_id; /* The message that a command's process carries out. */
} Worker;

/* NULL after a failure, which the chat or the turn is told. */
Worker *worker_start(Run *run, ChannelThread *thread, const Turn *turn);
Worker *worker_start_command(Run *run, ChannelThread *thread, const Message *message);

/* Keeps typing shown, kills a stopped turn and records a crash. False once the process is gone. */
bool worker_tend(Worker *worker);

/* Ends the process and all its children; an unfinished turn is left for the next run. */
void worker_free(Worker *worker);
