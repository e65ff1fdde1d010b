/* What the parts of the loop share during one run. */
#pragma once

#include "base/process.h"
#include "base/settings.h"
#include "store/chats.h"

typedef struct {
    const Settings *settings;
    Db *db; /* For the loop's own thread. */
    const char *state_folder;
    GAsyncQueue *idle_dbs; /* For the others. */

    GAsyncQueue *posted;
    Fd bell; /* Readable while something is posted. */

    int64_t now;       /* When this pass of the loop began. */
    int64_t booted_at; /* By the clock of that pass, so it moves when the clock jumps. */
    int64_t wake_at;   /* The earliest time at which something is due. */
    bool has_work;     /* Something is under way, or about to be, that a poll must stay for. */
    bool is_staying;   /* It has been idle, and has not left. */
    int64_t active_at; /* The last reply, or message of an owner's; 0 before any. */
    int64_t owner_at;  /* The last of those in an owner's chat, or the run's start. */
    GHashTable *active_chats;
    bool is_gathering_news; /* For the briefing. */
    int errors;
    Fd lock; /* Borrowed. */
    bool is_in_terminal;
    Process *spare; /* See poll/spare.h. */
} Run;

bool run_init(Run *run, const Settings *settings, Db *db, GError **error);
void run_clear(Run *run);

/* From any other thread. Connections are kept, since each new one parses the whole schema. */
Db *run_borrow_db(Run *run, GError **error);
void run_return_db(Run *run, Db *db); /* Also takes NULL. */

/* From any thread: has the loop's thread call function(data). */
void run_post(Run *run, void (*function)(void *data), void *data);
void run_call_posted(Run *run);

/* Whether a time has come. If not, the loop wakes for it, though a poll need not stay. */
bool run_is_due(Run *run, int64_t time);
void run_record_activity(Run *run, const Chat *chat, bool is_reply);
