#include "store/turns.h"

#include "store/sql.h"

static const char *const state_names[] = {"pending", "running", "waiting", "done",
                                          "failed",  "stopped", NULL};

SQL_RECORD(Turn, turn, FIELD(Turn, id), FIELD(Turn, chat_id), FIELD(Turn, kind),
           ENUM_FIELD(Turn, state, state_names), FIELD(Turn, request), FIELD(Turn, input),
           FIELD(Turn, taint), FIELD(Turn, plan), FIELD(Turn, is_plan_approved),
           FIELD(Turn, failures), FIELD(Turn, waits), FIELD(Turn, due_at),
           FIELD(Turn, is_due_fixed), FIELD(Turn, problem), FIELD(Turn, created_at),
           FIELD(Turn, command_id));

#define UNFINISHED "state IN ('pending', 'running', 'waiting')"
#define FOR_MESSAGES "kind <> 'job' AND command_id IS NULL"

int64_t turn_add(Db *db, const Turn *turn)
{
    return sql_insert(
        db,
        "INSERT INTO turns (chat_id, kind, state, request, input, taint, plan, "
        "created_at, command_id) VALUES (?, ?, 'pending', ?, ?, ?, ?, ?, nullif(?, 0))",
        SQL(INT(turn->chat_id), TEXT(turn->kind), TEXT(turn->request), TEXT(turn->input),
            TEXT(turn->taint), TEXT(turn->plan), INT(turn->created_at), INT(turn->command_id)));
}

Turn *turn_get(Db *db, int64_t id)
{
    return sql_one(db, &turn_record, "SELECT * FROM turns WHERE id = ?", SQL(INT(id)));
}

int64_t turn_before(Db *db, int64_t id)
{
    return sql_int(db,
                   "SELECT id FROM turns WHERE chat_id = (SELECT chat_id FROM turns WHERE id = ?1) "
                   "AND id < ?1 AND " FOR_MESSAGES " ORDER BY created_at DESC, id DESC LIMIT 1",
                   SQL(INT(id)));
}

int64_t turn_latest(Db *db, int64_t chat_id)
{
    return sql_int(db,
                   "SELECT id FROM turns WHERE chat_id = ? AND kind <> 'job' "
                   "ORDER BY created_at DESC, id DESC LIMIT 1",
                   SQL(INT(chat_id)));
}

GPtrArray *turns_open(Db *db, int64_t chat_id)
{
    return sql_all(db, &turn_record,
                   "SELECT * FROM turns INDEXED BY turns_open WHERE " UNFINISHED
                   " AND ?1 IN (0, chat_id) "
                   "AND (SELECT allowed_at FROM chats WHERE id = chat_id) NOT NULL ORDER BY id",
                   SQL(INT(chat_id)));
}

int64_t turns_nth_latest_start(Db *db, int64_t chat_id, int64_t count, int64_t since)
{
    return sql_int(db,
                   "SELECT created_at FROM turns WHERE chat_id = ?1 AND " FOR_MESSAGES
                   " AND created_at >= ?3 ORDER BY created_at DESC LIMIT 1 OFFSET ?2 - 1",
                   SQL(INT(chat_id), INT(count), INT(since)));
}

int64_t turns_spoken_since(Db *db, int64_t chat_id, int64_t since)
{
    return sql_int(db,
                   "SELECT count(*) FROM turns WHERE chat_id = ? AND created_at > ? AND EXISTS ("
                   "SELECT 1 FROM messages WHERE turn_id = turns.id AND (is_ours OR is_addressed))",
                   SQL(INT(chat_id), INT(since)));
}

bool turn_move(Db *db, int64_t id, TurnState from, TurnState to, int64_t now)
{
    return sql_run(db,
                   "UPDATE turns SET state = ?3, "
                   "ended_at = iif(?3 IN ('done', 'failed', 'stopped'), ?4, NULL) "
                   "WHERE id = ?1 AND state = ifnull(?2, state) AND " UNFINISHED,
                   SQL(INT(id), TEXT(state_names[from]), TEXT(state_names[to]), INT(now)));
}

void turn_save_retry(Db *db, const Turn *turn)
{
    sql_run(db,
            "UPDATE turns SET failures = ?, waits = ?, due_at = ?, is_due_fixed = ?, problem = ? "
            "WHERE id = ?",
            SQL(INT(turn->failures), INT(turn->waits), INT(turn->due_at), INT(turn->is_due_fixed),
                TEXT(turn->problem), INT(turn->id)));
}

void turns_bring_forward(Db *db, int64_t chat_id, bool even_if_fixed)
{
    sql_run(db,
            "UPDATE turns INDEXED BY turns_open SET due_at = 0 WHERE " UNFINISHED
            " AND ?1 IN (0, chat_id) AND due_at > 0 AND (?2 OR NOT is_due_fixed)",
            SQL(INT(chat_id), INT(even_if_fixed)));
}

void turn_add_taint(Db *db, int64_t id, const char *source)
{
    sql_run(db, "UPDATE turns SET taint = ?2 WHERE id = ?1 AND taint IS NULL AND ?2 NOT NULL",
            SQL(INT(id), TEXT(source)));
}

void turn_set_plan(Db *db, int64_t id, const char *plan, bool is_approved)
{
    sql_run(db, "UPDATE turns SET plan = ?, is_plan_approved = ? WHERE id = ?",
            SQL(TEXT(plan), INT(is_approved), INT(id)));
}
