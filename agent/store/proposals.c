#include "store/proposals.h"

#include "store/questions.h"
#include "store/sql.h"

static const char *const state_names[] = {"waiting", "saved", "dropped", NULL};

SQL_RECORD(Proposal, proposal, FIELD(Proposal, id), FIELD(Proposal, chat_id),
           FIELD(Proposal, turn_id), FIELD(Proposal, fact), FIELD(Proposal, expires),
           FIELD(Proposal, taint), ENUM_FIELD(Proposal, state, state_names),
           FIELD(Proposal, created_at), FIELD(Proposal, about), FIELD(Proposal, replaces),
           FIELD(Proposal, traces));

#define SETTLE "UPDATE proposals SET fact = '', about = NULL, replaces = NULL, traces = NULL, "

int64_t proposal_add(Db *db, const Proposal *proposal)
{
    const SqlValue *values =
        SQL(INT(proposal->chat_id), INT(proposal->turn_id), TEXT(proposal->fact),
            TEXT(proposal->expires), TEXT(proposal->taint), INT(proposal->created_at),
            TEXT(proposal->about), TEXT(proposal->replaces), TEXT(proposal->traces));
    int64_t repeated =
        sql_int(db,
                "UPDATE proposals SET turn_id = ?2, created_at = ?6, is_asked = 0, "
                "replaces = ?8, traces = ?9 "
                "WHERE state = 'waiting' AND chat_id = ?1 AND fact = ?3 AND expires IS ?4 "
                "AND taint IS ?5 AND about IS ?7 AND (traces IS NULL) = (?9 IS NULL) RETURNING id",
                values);
    if (repeated)
        return repeated;
    return sql_insert(db,
                      "INSERT INTO proposals (chat_id, turn_id, fact, expires, taint, created_at, "
                      "about, replaces, traces) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      values);
}

Proposal *proposal_get(Db *db, int64_t id)
{
    return sql_one(db, &proposal_record, "SELECT * FROM proposals WHERE id = ?", SQL(INT(id)));
}

Proposal *proposal_take_unasked(Db *db, int64_t chat_id)
{
    Proposal *proposal = sql_one(db, &proposal_record,
                                 "SELECT * FROM proposals WHERE state = 'waiting' AND chat_id = ? "
                                 "AND NOT is_asked ORDER BY id",
                                 SQL(INT(chat_id)));
    if (proposal)
        sql_run(db, "UPDATE proposals SET is_asked = 1 WHERE id = ?", SQL(INT(proposal->id)));
    return proposal;
}

GPtrArray *proposals_waiting(Db *db)
{
    return sql_all(db, &proposal_record,
                   "SELECT * FROM proposals WHERE state = 'waiting' ORDER BY id", NULL);
}

GPtrArray *proposals_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(db, &proposal_record,
                   "SELECT * FROM proposals WHERE turn_id = ? AND state = 'waiting' ORDER BY id",
                   SQL(INT(turn_id)));
}

void proposal_give_to_turn(Db *db, int64_t id, int64_t turn_id)
{
    sql_run(db, "UPDATE proposals SET turn_id = ? WHERE id = ?", SQL(INT(turn_id), INT(id)));
}

void proposal_mark_saved(Db *db, int64_t id)
{
    sql_run(db, SETTLE "state = 'saved' WHERE id = ?", SQL(INT(id)));
}

void proposal_drop(Db *db, int64_t id)
{
    sql_run(db, SETTLE "state = 'dropped' WHERE id = ?", SQL(INT(id)));
}

void proposal_close_question(Db *db, int64_t id, const char *answer)
{
    int64_t question_id = sql_int(
        db, "SELECT id FROM questions WHERE answer IS NULL AND kind = 'memory' AND subject_id = ?",
        SQL(INT(id)));
    question_move(db, question_id, question_state_after(answer));
}
