/* Tool calls, recorded before they run. Also the audit log.
 *
 * asked -> approved -> running -> done, failed or interrupted. One that never ran is invalid (bad
 * arguments), denied (by the owner), refused (by a rule) or unmandated (not what the owner asked).
 */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t id, turn_id, invocation_id, at;
    char *tool, *arguments, *summary;
    char *identity; /* A hash of the tool and its arguments, which redaction leaves alone. */
    bool is_effect, is_guest;
    char *risk, *reasons, *turn_taint, *mandate;
    char *verdict;     /* Why it ran or did not, in words. */
    char *fingerprint; /* Of what the question showed. */
    char *grant_key;   /* What "always" would allow; NULL when it is not offered. */
    char *state;
    char *result, *result_taint;
    /* Where redaction changed them, until the turn ends. For the model alone, which would
     * otherwise copy "[redacted]" into the owner's file after a question. */
    char *exact_arguments, *exact_result;
    char *links; /* Those that stood whole in a fetched page, one a line. */
    int64_t duration_ms;
} Call;

void call_free(Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

/* Adds the call when its id is 0, and sets the id. Secrets are kept out of all but the arguments
 * of a call that has yet to run. */
void call_save(Db *db, Call *call);
Call *call_get(Db *db, int64_t id);
GPtrArray *calls_of_turn(Db *db, int64_t turn_id);
/* The calls of the chat's latest turn that made any. */
GPtrArray *calls_latest(Db *db, int64_t chat_id);

/* How often a tool has run since a time, for one guest chat or (0) for the owners together. */
int64_t calls_count_since(Db *db, const char *tool, int64_t guest_chat_id, int64_t since);
/* The links of the pages that a chat fetched since a time, as Call.links has them. */
GStrv calls_links_since(Db *db, int64_t chat_id, int64_t since);
