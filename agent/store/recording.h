/* Writes the flight recorder: each request to an engine (a run), and each model call in it. */
#pragma once

#include "store/db.h"

/* Stores a piece of context unless it is there already, and returns its id. A piece that shows a
 * message is erased with it. */
int64_t recording_add_piece(Db *db, const char *text, int64_t message_id, int64_t now);

typedef struct {
    int64_t turn_id;
    const char *purpose; /* "answer", "nudge" or "plan". */
    const char *engine, *model;
    int64_t system_piece, tools_piece;
    const char *prompt_pieces, *images; /* JSON arrays of piece ids, and of media file names. */
} Invocation;

int64_t recording_start_invocation(Db *db, const Invocation *run, int64_t now);
void recording_end_invocation(Db *db, int64_t invocation_id, const char *outcome, int64_t now);

typedef struct {
    int64_t invocation_id, chat_id;
    bool is_guest;
    const char *model, *text, *calls;
    int64_t input_tokens, output_tokens, duration_ms;
} RecordedStep;

void recording_add_step(Db *db, const RecordedStep *step, int64_t now);

typedef struct {
    int64_t calls, input_tokens, output_tokens;
} Usage;

/* Of one guest chat, or (0) of the owners together. */
Usage recording_usage_since(Db *db, int64_t guest_chat_id, int64_t since);
