/* receive -> store -> commands and answers -> due reminders -> start or reap turns -> send ->
 * sleep or leave */
#pragma once

#include "base/file.h"
#include "base/settings.h"
#include "store/db.h"

#include <signal.h>

/* Ends a loop as SIGTERM does. `serve` then waits for that lock in state/, and starts again. */
#define LOOP_UPDATE_SIGNAL SIGUSR1
#define LOOP_UPDATE_LOCK "update.lock"

typedef enum {
    LOOP_POLL,     /* Every chat channel, until all is done and LINGER_SECONDS have passed. */
    LOOP_SERVE,    /* The same, until a signal. */
    LOOP_TERMINAL, /* The terminal's chat alone, until all is done. */
} LoopMode;

typedef struct {
    LoopMode mode;
    Fd lock; /* Makes it the only one to run these chats. */
    /* Optional: told of changed settings. The owner hears of a failure. */
    bool (*on_change)(const Settings *settings, void *data, GError **error);
    void *data;
} LoopSpec;

typedef struct {
    int errors;        /* Each has been logged. */
    int signal_number; /* The one that ended it, if any. */
} LoopOutcome;

/* Follows changes to .env. Fails when the store does; nothing is lost then, and the next run goes
 * on from there. */
bool loop_run(const Settings *settings, Db *db, const LoopSpec *spec, LoopOutcome *outcome,
              GError **error);
