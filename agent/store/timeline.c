#include "store/timeline.h"

#include "store/fate.h"
#include "store/sql.h"

#define OF_STEPS(total)                                                                            \
    "(SELECT ifnull(" total                                                                        \
    ", 0) FROM invocations r CROSS JOIN steps s ON s.invocation_id = r.id "                        \
    "WHERE r.turn_id = t.id)"
#define OF_LAST_RUN(column)                                                                        \
    "(SELECT " column " FROM invocations WHERE turn_id = t.id ORDER BY id DESC LIMIT 1) "          \
    "AS " column

/* clang-format off */
#define SUMMARIES(condition)                                                                       \
    "SELECT t.id, t.chat_id, c.label AS chat, c.channel, t.kind, t.state, t.taint, " \
    "iif(t.state IN ('pending', 'failed'), t.problem, NULL) AS problem, " \
    "t.created_at, t.ended_at, t.id IN undone_turns AS is_undone, "                     \
    "t.id IN (SELECT turn_id FROM undo_tries) AS undo_was_tried, "                                 \
    "substr(coalesce(t.request, (SELECT iif(text = '', '[' || kind || ']', text) FROM messages "   \
    " WHERE turn_id = t.id AND NOT is_ours ORDER BY id LIMIT 1), ''), 1, 300) AS request, "        \
    OF_LAST_RUN("engine") ", " OF_LAST_RUN("model") ", "                                           \
    OF_STEPS("count(*)") " AS steps, "                                                             \
    OF_STEPS("sum(input_tokens)") " AS input_tokens, "                                             \
    OF_STEPS("sum(output_tokens)") " AS output_tokens, "                                           \
    OF_STEPS("sum(cached_tokens)") " AS cached_tokens, "                                           \
    OF_STEPS("sum(cost_micros)") " AS cost_micros, "                                               \
    OF_STEPS("sum(duration_ms)") " AS model_ms, "                                                  \
    "(SELECT group_concat(DISTINCT tool) FROM calls WHERE turn_id = t.id) AS tools, "              \
    "(SELECT count(*) FROM calls WHERE turn_id = t.id "                                            \
    " AND state IN ('denied', 'refused', 'unmandated')) AS stopped_calls "                         \
    "FROM turns t CROSS JOIN chats c ON c.id = t.chat_id WHERE " condition                         \
    " ORDER BY t.id DESC LIMIT ?2"

/* Erasing a message's file zeroes its stored_at. */
#define STORED_AT "iif(m.stored_at, m.stored_at, m.sent_at)"

/* Within one millisecond, the second column gives the order in which things happen. */
#define EVENTS                                                                                     \
    "SELECT " STORED_AT ", iif(m.is_ours, 5, 1), m.id, json_object("                                 \
    " 'type', iif(m.is_ours, 'sent', 'received'), 'at', " STORED_AT ", 'id', m.id, "                 \
    " 'sender', ifnull(m.sender_name, m.sender), 'kind', m.kind, 'text', m.text, "                 \
    " 'is_note', m.is_note, " \
    " 'media_name', m.media_name, 'taint', m.taint, 'fate', " FATE_OF_ANY_M ", "                   \
    " 'delivered_at', (SELECT max(sent_at) FROM outbox WHERE message_id = m.id)) "                 \
    "FROM messages m WHERE m.turn_id = ?1 "                                                        \
    "UNION ALL SELECT started_at, 2, id, json_object('type', 'run', 'at', started_at, 'id', id, "  \
    " 'purpose', purpose, 'engine', engine, 'model', model, 'outcome', outcome, "                  \
    " 'ended_at', ended_at, 'nudge', iif(purpose = 'nudge', (SELECT text FROM pieces "             \
    "  WHERE id = json_extract(prompt_pieces, '$[#-1]')), NULL)) "                                 \
    "FROM invocations WHERE turn_id = ?1 "                                                                \
    "UNION ALL SELECT s.at, 3, s.id, json_object('type', 'step', 'at', s.at, 'run_id', r.id, "     \
    " 'purpose', purpose, 'text', text, 'calls', iif(json_valid(calls), json(calls), NULL), "      \
    " 'cached_tokens', cached_tokens, "                                                            \
    " 'input_tokens', input_tokens, 'output_tokens', output_tokens, 'duration_ms', duration_ms) "  \
    "FROM invocations r CROSS JOIN steps s ON s.invocation_id = r.id WHERE r.turn_id = ?1 "                      \
    "UNION ALL SELECT answered_at, 1, id, json_object('type', 'choice', 'at', answered_at, "       \
    " 'sender', answered_in, 'text', answer) "                                                     \
    "FROM questions WHERE turn_id = ?1 AND answered_at NOT NULL AND answered_in NOT NULL "         \
    "UNION ALL SELECT at, 4, id, json_object('type', 'call', 'at', at, 'id', id, 'tool', tool, "   \
    " 'summary', summary, 'arguments', arguments, 'risk', risk, 'reasons', reasons, "              \
    " 'taint', turn_taint, 'mandate', mandate, 'verdict', verdict, 'state', state, "               \
    " 'result', result, 'result_taint', result_taint, 'duration_ms', duration_ms) "                \
    "FROM calls WHERE turn_id = ?1 ORDER BY 1, 2, 3"
/* clang-format on */

cJSON *timeline_list(Db *db, const TimelineQuery *query)
{
    return sql_json(db,
                    query->only_failed ? SUMMARIES("t.id < ?1 AND t.state = 'failed'")
                                       : SUMMARIES("t.id < ?1"),
                    SQL(INT(query->before_id), INT(query->limit)));
}

cJSON *timeline_turn(Db *db, int64_t turn_id, GError **error)
{
    g_autoptr(cJSON) rows = sql_json(db, SUMMARIES("t.id = ?1"), SQL(INT(turn_id), INT(1)));
    g_autoptr(cJSON) turn = cJSON_DetachItemFromArray(rows, 0);
    g_auto(GStrv) events =
        sql_texts(db, "WITH events (at, rank, id, json) AS (" EVENTS ") SELECT json FROM events",
                  SQL(INT(turn_id)));
    if (!db_check(db, error))
        return NULL;
    if (!turn) {
        fail(error, "there is no run %" G_GINT64_FORMAT "; `cronclaw runs` lists them", turn_id);
        return NULL;
    }
    cJSON *list = cJSON_AddArrayToObject(turn, "events");
    for (char **event = events; *event; event++)
        cJSON_AddItemToArray(list, json_parse(*event, -1, NULL));
    return g_steal_pointer(&turn);
}

cJSON *timeline_context(Db *db, int64_t invocation_id, GError **error)
{
    g_autofree char *context =
        sql_text(db,
                 "SELECT json_object('system', (SELECT text FROM pieces WHERE id = system_piece), "
                 "'tools', json((SELECT text FROM pieces WHERE id = tools_piece)), "
                 "'images', json(images), 'prompt', (SELECT ifnull(group_concat(text, ''), '') "
                 " FROM json_each(prompt_pieces) e CROSS JOIN pieces ON pieces.id = e.value)) "
                 "FROM invocations WHERE id = ?",
                 SQL(INT(invocation_id)));
    if (!context && db_check(db, error))
        fail(error, "that context is no longer kept (RETENTION_DAYS)");
    return context ? json_parse(context, -1, error) : NULL;
}

int64_t timeline_first_answer(Db *db, int64_t turn_id)
{
    return sql_int(db, "SELECT min(id) FROM invocations WHERE turn_id = ? AND purpose = 'answer'",
                   SQL(INT(turn_id)));
}
