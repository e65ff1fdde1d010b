#include "store/conversation.h"

#include "store/sql.h"

#define MAX_NEW_MESSAGES 1000

SQL_RECORD(ConversationEntry, conversation_entry, FIELD(ConversationEntry, id),
           FIELD(ConversationEntry, turn_id), FIELD(ConversationEntry, message_id),
           FIELD(ConversationEntry, call_id), FIELD(ConversationEntry, calls_in_turn),
           FIELD(ConversationEntry, shows_messages));
SQL_RECORD(Summary, summary, FIELD(Summary, id), FIELD(Summary, through_id), FIELD(Summary, text),
           FIELD(Summary, taint));

/* A call follows the last message that came before it, or for a job stands before the reply. A
 * result that broke its turn would break every later one, so a failed turn's calls stay out. */
void conversation_catch_up(Db *db, const Chat *chat)
{
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    sql_run(db,
            "WITH fresh AS MATERIALIZED (SELECT m.id, turn_id, is_ours, stored_at FROM "
            " (SELECT id FROM messages WHERE chat_id = ?1 AND id > ?2 ORDER BY id DESC LIMIT ?3) "
            " latest CROSS JOIN messages m ON m.id = latest.id "
            " WHERE latest.id NOT IN (SELECT message_id FROM entries WHERE message_id = latest.id) "
            " AND state = 'done' AND in_history) "
            "INSERT OR IGNORE INTO entries (chat_id, epoch, message_id, call_id) "
            "SELECT ?1, ?2, message_id, call_id FROM ("
            " SELECT id AS place, id AS message_id, NULL AS call_id FROM fresh UNION ALL "
            " SELECT ifnull((SELECT max(id) FROM fresh WHERE turn_id = c.turn_id AND NOT is_ours "
            "   AND stored_at <= c.at), "
            "  (SELECT min(id - 0.5 * is_ours) FROM fresh WHERE turn_id = c.turn_id)), NULL, c.id "
            " FROM turns t CROSS JOIN calls c ON c.turn_id = t.id "
            " WHERE t.id IN (SELECT turn_id FROM fresh) AND t.state IN ('done', 'stopped') "
            " AND c.state <> 'invalid' "
            " AND NOT EXISTS (SELECT 1 FROM messages WHERE turn_id = t.id AND kind = 'deleted')) "
            "ORDER BY place, call_id",
            SQL(INT(chat->id), INT(chat->history_from), INT(MAX_NEW_MESSAGES)));
    db_commit(transaction, NULL);
}

Summary *conversation_summary(Db *db, const Chat *chat, bool is_guest)
{
    return sql_one(db, &summary_record,
                   "SELECT * FROM summaries WHERE chat_id = ? AND epoch = ? AND is_guest >= ? "
                   "ORDER BY through_id DESC LIMIT 1",
                   SQL(INT(chat->id), INT(chat->history_from), INT(is_guest)));
}

GPtrArray *conversation_entries(Db *db, const Chat *chat, bool is_guest, int64_t after_id,
                                int64_t limit)
{
    return sql_all(
        db, &conversation_entry_record,
        "SELECT * FROM (SELECT e.id, e.message_id, e.call_id, "
        " ifnull(m.turn_id, c.turn_id) AS turn_id, "
        " (SELECT count(*) FROM calls WHERE turn_id = c.turn_id) AS calls_in_turn, "
        " EXISTS (SELECT 1 FROM shown WHERE call_id = c.id) AS shows_messages "
        " FROM entries e LEFT JOIN messages m ON m.id = e.message_id "
        " LEFT JOIN calls c ON c.id = e.call_id "
        " WHERE e.chat_id = ?1 AND e.epoch = ?2 AND e.id > ?4 "
        " AND (m.in_history OR c.is_guest >= ?3) ORDER BY e.id DESC LIMIT ?5) ORDER BY id",
        SQL(INT(chat->id), INT(chat->history_from), INT(is_guest), INT(after_id), INT(limit)));
}

void conversation_add_summary(Db *db, const Chat *chat, bool is_guest, const Summary *summary)
{
    sql_run(db,
            "INSERT INTO summaries (chat_id, epoch, is_guest, through_id, text, taint) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            SQL(INT(chat->id), INT(chat->history_from), INT(is_guest), INT(summary->through_id),
                TEXT(summary->text), TEXT(summary->taint)));
}
