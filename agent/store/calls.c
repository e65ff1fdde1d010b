#include "store/calls.h"

#include "base/secret.h"
#include "base/text.h"
#include "store/sql.h"
#include "store/turns.h"

const char *const call_state_names[] = {"asked",   "approved",    "running", "done",
                                        "failed",  "interrupted", "invalid", "denied",
                                        "refused", "unmandated",  NULL};

SQL_RECORD(Call, call, FIELD(Call, id), FIELD(Call, turn_id), FIELD(Call, invocation_id),
           FIELD(Call, at), FIELD(Call, tool), FIELD(Call, arguments), FIELD(Call, summary),
           FIELD(Call, is_effect), FIELD(Call, risk), FIELD(Call, reasons), FIELD(Call, turn_taint),
           FIELD(Call, mandate), FIELD(Call, verdict), FIELD(Call, fingerprint),
           FIELD(Call, grant_key), ENUM_FIELD(Call, state, call_state_names), FIELD(Call, receipt),
           FIELD(Call, is_undoable), FIELD(Call, goes_out), FIELD(Call, is_offered),
           FIELD(Call, result), FIELD(Call, result_taint), FIELD(Call, links),
           FIELD(Call, duration_ms), FIELD(Call, is_guest), FIELD(Call, identity),
           FIELD(Call, exact_arguments), FIELD(Call, exact_result));

static char *redacted(const char *text)
{
    return text ? secret_redact(text) : NULL;
}

static const char *exact(const char *known, const char *text, const char *stored)
{
    return known || text_is(text, stored) ? known : text;
}

bool call_has_run(const Call *call)
{
    return call->state >= CALL_RUNNING && call->state <= CALL_INTERRUPTED;
}

void call_move(Db *db, Call *call, CallState state, const char *verdict)
{
    call->state = state;
    if (verdict)
        text_replace(&call->verdict, verdict);
    g_autofree char *receipt = redacted(call->receipt);
    bool will_run = call->state == CALL_ASKED || call->state == CALL_APPROVED;
    g_autofree char *arguments = will_run ? g_strdup(call->arguments) : redacted(call->arguments);
    g_autofree char *summary = redacted(call->summary);
    g_autofree char *result = redacted(call->result);
    call->id = sql_insert(
        db,
        "REPLACE INTO calls (id, turn_id, invocation_id, at, tool, arguments, summary, is_effect, "
        "risk, reasons, turn_taint, mandate, verdict, fingerprint, grant_key, state, result, "
        "result_taint, links, duration_ms, is_guest, identity, receipt, is_undoable, goes_out, "
        "is_offered) "
        "VALUES (nullif(?, 0), ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?, ?, ?, ?)",
        SQL(INT(call->id), INT(call->turn_id), INT(call->invocation_id), INT(call->at),
            TEXT(call->tool), TEXT(arguments), TEXT(summary), INT(call->is_effect),
            TEXT(call->risk), TEXT(call->reasons), TEXT(call->turn_taint), TEXT(call->mandate),
            TEXT(call->verdict), TEXT(call->fingerprint), TEXT(call->grant_key),
            TEXT(call_state_names[state]), TEXT(result), TEXT(call->result_taint),
            TEXT(call->links), INT(call->duration_ms), INT(call->is_guest), TEXT(call->identity),
            TEXT(receipt), INT(call->is_undoable), INT(call->goes_out), INT(call->is_offered)));
    const char *exact_arguments = exact(call->exact_arguments, call->arguments, arguments);
    const char *exact_result = exact(call->exact_result, call->result, result);
    if (exact_arguments || exact_result)
        sql_run(db,
                "UPDATE calls SET exact_arguments = ?, exact_result = ? WHERE id = ? AND (SELECT "
                "state FROM turns WHERE id = turn_id) IN ('pending', 'running', 'waiting')",
                SQL(TEXT(exact_arguments), TEXT(exact_result), INT(call->id)));
}

Call *call_get(Db *db, int64_t id)
{
    return sql_one(db, &call_record, "SELECT * FROM calls WHERE id = ?", SQL(INT(id)));
}

GPtrArray *calls_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(db, &call_record, "SELECT * FROM calls WHERE turn_id = ? ORDER BY id",
                   SQL(INT(turn_id)));
}

GPtrArray *calls_of_turn_before(Db *db, int64_t turn_id)
{
    return calls_of_turn(db, turn_before(db, turn_id));
}

char *calls_list_done(Db *db, int64_t turn_id)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn_id);
    GString *done = g_string_new(NULL);
    ARRAY_EACH (const Call, call, calls)
        if (call->state == CALL_DONE && (call->receipt || call->is_effect))
            g_string_append_printf(done, "%s\n%s",
                                   done->len ? "" : "\n\nThis was done before that:",
                                   call->receipt ? call->receipt : call->summary);
    return g_string_free(done, false);
}

GPtrArray *calls_latest(Db *db, int64_t chat_id)
{
    return calls_of_turn(db, sql_int(db,
                                     "SELECT id FROM turns WHERE chat_id = ? "
                                     "AND EXISTS (SELECT 1 FROM calls WHERE turn_id = turns.id) "
                                     "ORDER BY created_at DESC, id DESC LIMIT 1",
                                     SQL(INT(chat_id))));
}

char *calls_of_last_step(Db *db, int64_t invocation_id)
{
    return sql_text(db, "SELECT calls FROM steps WHERE invocation_id = ? ORDER BY id DESC LIMIT 1",
                    SQL(INT(invocation_id)));
}

int64_t calls_count_since(Db *db, const char *tool, int64_t guest_chat_id, int64_t since)
{
    return sql_int(db,
                   "SELECT count(*) FROM calls CROSS JOIN turns ON turns.id = turn_id "
                   "WHERE tool = ?1 AND at >= ?3 AND iif(?2, chat_id = ?2, NOT is_guest) "
                   "AND calls.state IN ('running', 'done', 'failed', 'interrupted')",
                   SQL(TEXT(tool), INT(guest_chat_id), INT(since)));
}

GStrv calls_links_since(Db *db, int64_t chat_id, int64_t since)
{
    return sql_texts(db,
                     "SELECT links FROM calls CROSS JOIN turns ON turns.id = turn_id "
                     "WHERE links NOT NULL AND at >= ? AND chat_id = ?",
                     SQL(INT(since), INT(chat_id)));
}
