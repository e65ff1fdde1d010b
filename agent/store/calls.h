/* Tool calls, recorded before they run. Also the audit log. */
#pragma once

#include "store/db.h"

typedef enum {
    CALL_ASKED,
    CALL_APPROVED,
    /* It has run, or may have. */
    CALL_RUNNING,
    CALL_DONE,
    CALL_FAILED,
    CALL_INTERRUPTED,
    /* It never will. */
    CALL_INVALID, /* Its arguments were wrong. */
    CALL_DENIED,  /* By the owner. */
    CALL_REFUSED, /* By a rule, panic or a budget. */
    CALL_SKIPPED, /* The request did not call for it. */
} CallState;

extern const char *const call_state_names[];

/* The verdict on a call whose question got a new request in place of an answer. */
#define CALL_PASSED_BY "the owner moved on"

typedef struct {
    int64_t id, turn_id, invocation_id, at;
    char *tool, *arguments, *summary;
    char *identity; /* A hash of the tool and its arguments, which redaction leaves alone. */
    bool is_effect, is_guest, is_undoable, goes_out;
    bool is_offered; /* Skipped, but the owner can have it done by a code. */
    char *risk, *reasons, *turn_taint, *mandate;
    char *verdict;     /* Why it ran or did not, in words. */
    char *fingerprint; /* Of what the question showed. */
    char *grant_key;   /* What "always" would allow; NULL when it is not offered. */
    CallState state;
    char *receipt;
    char *result, *result_taint;
    /* Where redaction changed them, until the turn ends. For the model alone, which would
     * otherwise copy "[redacted]" into the owner's file after a question. */
    char *exact_arguments, *exact_result;
    char *links; /* Those that stood whole in a fetched page, one a line. */
    int64_t duration_ms;
} Call;

void call_free(Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

/* Stores the whole call in a new state, and sets its id the first time. A NULL verdict keeps the
 * last. Secrets are kept out of all but the arguments of a call that has yet to run. */
void call_move(Db *db, Call *call, CallState state, const char *verdict);
bool call_has_run(const Call *call);
Call *call_get(Db *db, int64_t id);
GPtrArray *calls_of_turn(Db *db, int64_t turn_id);
/* Those of the chat's turn for messages that came before that one. */
GPtrArray *calls_of_turn_before(Db *db, int64_t turn_id);
/* A paragraph of receipts to append when a turn ends without its reply; empty if it did nothing. */
char *calls_list_done(Db *db, int64_t turn_id);
/* The calls of the chat's latest turn that made any. */
GPtrArray *calls_latest(Db *db, int64_t chat_id);

/* [{name, arguments}] as JSON: the calls of the invocation's latest step, without secrets. */
char *calls_of_last_step(Db *db, int64_t invocation_id);

/* How often a tool has run since a time, for one guest chat or (0) for the owners together. */
int64_t calls_count_since(Db *db, const char *tool, int64_t guest_chat_id, int64_t since);
/* The links of the pages that a chat fetched since a time, as Call.links has them. */
GStrv calls_links_since(Db *db, int64_t chat_id, int64_t since);
