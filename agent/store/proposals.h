/* Changes to memory that await the owner's yes. */
#pragma once

#include "store/db.h"

typedef enum {
    PROPOSAL_WAITING,
    PROPOSAL_SAVED,
    PROPOSAL_DROPPED,
} ProposalState;

typedef struct {
    int64_t id, chat_id, turn_id;
    char *fact;             /* Empty once it is settled. */
    char *about, *replaces; /* As in FactRequest. */
    /* Set when it proposes to erase the words in `fact` instead: what was found, as JSON. */
    char *traces;
    char *expires; /* YYYY-MM-DD, or NULL. */
    char *taint;
    ProposalState state;
    int64_t created_at;
} Proposal;

void proposal_free(Proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

/* Takes all but id and state. The same one, if it is waiting, is asked about anew instead. */
int64_t proposal_add(Db *db, const Proposal *proposal);
Proposal *proposal_get(Db *db, int64_t id);
/* The chat's oldest waiting proposal that has not been asked about, which now counts as asked. */
Proposal *proposal_take_unasked(Db *db, int64_t chat_id);

/* Lists are oldest first. */
GPtrArray *proposals_waiting(Db *db);
/* Those that are waiting. */
GPtrArray *proposals_of_turn(Db *db, int64_t turn_id);
void proposal_give_to_turn(Db *db, int64_t id, int64_t turn_id);

void proposal_mark_saved(Db *db, int64_t id);
void proposal_drop(Db *db, int64_t id);
/* Closes the open question about a proposal that was settled in another way. */
void proposal_close_question(Db *db, int64_t id, const char *answer);
