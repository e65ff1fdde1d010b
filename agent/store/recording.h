/* Writes the flight recorder: each invocation of an engine, and each of its steps. */
#pragma once

#include "store/db.h"

/* A part of a prompt. It is erased with the message, the call or the summary that it shows. */
typedef struct {
    char *text;
    int64_t message_id, call_id, summary_id;
} Piece;

/* Stores it unless it is there already, and returns its id. */
int64_t recording_add_piece(Db *db, const Piece *piece, int64_t now);

typedef struct {
    int64_t turn_id;
    const char *purpose; /* "answer", "nudge", "plan" or "fold". */
    const char *engine, *model;
    int64_t system_piece, tools_piece;
    const char *prompt_pieces, *images; /* JSON arrays of piece ids, and of media file names. */
} Invocation;

int64_t recording_start_invocation(Db *db, const Invocation *run, int64_t now);
void recording_end_invocation(Db *db, int64_t invocation_id, const char *outcome,
                              int64_t cost_micros, int64_t now);

typedef struct {
    int64_t invocation_id, chat_id;
    bool is_guest;
    const char *model, *text, *calls;
    int64_t input_tokens, output_tokens, duration_ms, cached_tokens;
} RecordedStep;

void recording_add_step(Db *db, const RecordedStep *step, int64_t now);
/* The steps that a turn has taken toward its answer, in all its tries. */
int64_t recording_steps_of_turn(Db *db, int64_t turn_id);

typedef struct {
    int64_t calls, input_tokens, output_tokens, cached_tokens, cost_micros;
} Usage;

/* Of one guest chat, or (0) of the owners together. */
Usage recording_usage_since(Db *db, int64_t guest_chat_id, int64_t since);
