/* The ways in which a turn ends without a reply, or is put off. */
#pragma once

#include "engines/engine.h"
#include "store/chats.h"
#include "store/turns.h"

/* Ends an unfinished turn as "done", "failed" or "stopped", with its question and unrun calls.
 * The history keeps a note of its calls. Returns whether it was unfinished. */
bool ending_close(Db *db, int64_t turn_id, TurnState state, const char *fate);

/* Stops the turns and waiting messages of a chat, and drops its unsent
 * replies. Messages from before_message_id on are kept. Returns whether anything was going on.
 * After the commit, wake_all() has the processes killed. */
bool ending_stop(Db *db, const Chat *chat, int64_t before_message_id, const char *fate);

/* After a running turn's failure: waits, backs off or gives up, telling the owner once. */
bool ending_retry(Db *db, const Settings *settings, int64_t turn_id, const EngineResult *failure,
                  GError **error);
/* After a success, the next outage is news again. */
void ending_record_success(Db *db, bool is_guest);
