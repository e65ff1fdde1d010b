/* Reads the flight recorder. Text in the results is untrusted. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t before_id; /* NEVER for the newest. */
    int64_t limit;
    bool only_failed;
} TimelineQuery;

/* Newest first: [{id, chat_id, chat, channel, kind, state, request, taint, problem, created_at,
 * ended_at, engine, model, steps, input_tokens, output_tokens, model_ms, tools, stopped_calls}]. */
cJSON *timeline_list(Db *db, const TimelineQuery *query);

/* The same fields, with "is_undone" and the turn's "events" in order. Each has "at" and a "type":
 * "received", "run", "step", "call", "choice" (the owner's) or "sent". Fails for an unknown turn.
 */
cJSON *timeline_turn(Db *db, int64_t turn_id, GError **error);

/* What a run started from: {system, prompt, tools, images}. Fails once it has been pruned. */
cJSON *timeline_context(Db *db, int64_t invocation_id, GError **error);

/* The turn's first request for an answer, or 0. */
int64_t timeline_first_answer(Db *db, int64_t turn_id);
