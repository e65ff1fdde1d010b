/* receive -> store -> commands and answers -> due reminders -> start or reap turns -> send ->
 * sleep or leave */
#pragma once

#include "base/file.h"
#include "base/settings.h"
#include "store/db.h"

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
    int signal_number; /* SIGINT or SIGTERM, if one ended it. */
} LoopOutcome;

/* Follows changes to .env. Fails when the store does; nothing is lost then, and the next run goes
 * on from there. */
bool loop_run(const Settings *settings, Db *db, const LoopSpec *spec, LoopOutcome *outcome,
              GError **error);
