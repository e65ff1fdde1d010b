/* A command changes nothing itself. What it writes waits in a stage, a folder named after its call,
 * until the rules have seen it. A stage outlives its process, and so lasts through a question. */
#pragma once

#include "store/changes.h"
#include "workspace/sandbox/sandbox.h"

/* Whether an overlay can be mounted here. Without one, each command gets a whole copy
 * of the workspace. */
bool stage_has_overlay(const Settings *settings);

/* Launches a sandbox and describes it. That, or the error, says how to get what is missing. */
char *stage_check_sandbox(const Settings *settings, bool *has_overlay, GError **error);

/* Runs a job on a new stage. received has pairs of a file and the path in the workspace at which to
 * show it read-only, and may be NULL. A job that was stopped leaves no changes. */
bool stage_run(const Settings *settings, int64_t call_id, const SandboxJob *job, GStrv received,
               SandboxResult *result, GError **error);

/* What applying the stage would change, sorted by path; empty when there is no stage. Fails when
 * undo could not cover a change, or one of the paths was changed by someone else meanwhile. */
GPtrArray *stage_changes(const Settings *settings, int64_t call_id, GError **error);
/* Those changes as the one line of their receipt. It quotes the files. */
char *stage_describe(const Settings *settings, const GPtrArray *changes);

/* Makes all of the changes or none, also if it is killed, and ends the stage. Returns the receipt,
 * which is empty when nothing changed. Call outside a transaction. */
char *stage_apply(Db *db, const Settings *settings, int64_t turn_id, int64_t call_id,
                  GError **error);
void stage_discard(const Settings *settings, int64_t call_id);

/* Finishes what a killed process was applying, and removes the stages of turns that have ended. */
void stages_tend(Db *db, const Settings *settings);
