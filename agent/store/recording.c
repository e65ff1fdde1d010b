#include "store/recording.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "store/sql.h"

#include <string.h>

int64_t recording_add_piece(Db *db, const Piece *piece, int64_t now)
{
    g_autofree char *digest = text_hash(piece->text, strlen(piece->text));
    g_autofree char *hash = g_strdup_printf("%.24s%" G_GINT64_MODIFIER "x", digest,
                                            piece->message_id | piece->call_id | piece->summary_id);
    int64_t id = sql_int(db, "SELECT id FROM pieces WHERE hash = ?", SQL(TEXT(hash)));
    if (id) {
        /* Retention counts in days, so a piece in daily use is rewritten once a day. */
        sql_run(db, "UPDATE pieces SET used_at = ?2 + ?3 WHERE id = ?1 AND used_at < ?2",
                SQL(INT(id), INT(now), INT(DAY_MS)));
        return id;
    }
    g_autofree char *redacted = secret_redact(piece->text);
    return sql_insert(db,
                      "INSERT INTO pieces (hash, message_id, call_id, summary_id, text, used_at) "
                      "VALUES (?, nullif(?, 0), nullif(?, 0), nullif(?, 0), ?, ?)",
                      SQL(TEXT(hash), INT(piece->message_id), INT(piece->call_id),
                          INT(piece->summary_id), TEXT(redacted), INT(now + DAY_MS)));
}

int64_t recording_start_invocation(Db *db, const Invocation *run, int64_t now)
{
    return sql_insert(db,
                      "INSERT INTO invocations (turn_id, purpose, engine, model, system_piece, "
                      "tools_piece, prompt_pieces, images, started_at) "
                      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      SQL(INT(run->turn_id), TEXT(run->purpose), TEXT(run->engine),
                          TEXT(run->model), INT(run->system_piece), INT(run->tools_piece),
                          TEXT(run->prompt_pieces), TEXT(run->images), INT(now)));
}

void recording_end_invocation(Db *db, int64_t invocation_id, const char *outcome,
                              int64_t cost_micros, int64_t now)
{
    sql_run(db,
            "UPDATE steps SET cost_micros = ?1 "
            "WHERE ?1 AND id = (SELECT max(id) FROM steps WHERE invocation_id = ?2)",
            SQL(INT(cost_micros), INT(invocation_id)));
    sql_run(db, "UPDATE invocations SET outcome = ?, ended_at = ? WHERE id = ?",
            SQL(TEXT(outcome), INT(now), INT(invocation_id)));
}

void recording_add_step(Db *db, const RecordedStep *step, int64_t now)
{
    g_autofree char *text = step->text ? secret_redact(step->text) : NULL;
    g_autofree char *calls = step->calls ? secret_redact(step->calls) : NULL;
    sql_run(db,
            "INSERT INTO steps (invocation_id, chat_id, is_guest, at, text, calls, input_tokens, "
            "output_tokens, duration_ms, cached_tokens) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            SQL(INT(step->invocation_id), INT(step->chat_id), INT(step->is_guest), INT(now),
                TEXT(text), TEXT(calls), INT(step->input_tokens), INT(step->output_tokens),
                INT(step->duration_ms), INT(step->cached_tokens)));
    sql_run(db, "UPDATE invocations SET model = ifnull(?, model) WHERE id = ?",
            SQL(TEXT(step->model), INT(step->invocation_id)));
}

int64_t recording_steps_of_turn(Db *db, int64_t turn_id)
{
    return sql_int(db,
                   "SELECT count(*) FROM invocations i CROSS JOIN steps ON invocation_id = i.id "
                   "WHERE turn_id = ? AND purpose IN ('answer', 'nudge')",
                   SQL(INT(turn_id)));
}

Usage recording_usage_since(Db *db, int64_t guest_chat_id, int64_t since)
{
    g_autoptr(cJSON) rows = sql_json(db,
                                     "SELECT count(*) AS calls, sum(input_tokens) AS input, "
                                     "sum(output_tokens) AS output, sum(cached_tokens) AS cached, "
                                     "sum(cost_micros) AS cost FROM steps "
                                     "WHERE at >= ?2 AND iif(?1, chat_id = ?1, NOT is_guest)",
                                     SQL(INT(guest_chat_id), INT(since)));
    const cJSON *row = json_first(rows);
    return (Usage){json_int(row, "calls"), json_int(row, "input"), json_int(row, "output"),
                   json_int(row, "cached"), json_int(row, "cost")};
}
