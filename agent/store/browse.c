#include "store/browse.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/fate.h"
#include "store/sql.h"

/* None of them can hold a script. */
#define BROWSE_PICTURE_TYPES "('image/jpeg', 'image/png', 'image/gif', 'image/webp')"

cJSON *browse_activity(Db *db, int64_t from, int64_t until)
{
    g_autoptr(cJSON) rows =
        sql_json(db,
                 "SELECT total(received) AS received, total(sent) AS sent, "
                 "total(replies) AS replies, total(reply_ms) AS reply_ms, "
                 "total(input_tokens) AS input_tokens, total(output_tokens) AS output_tokens, "
                 "total(cached_tokens) AS cached_tokens, total(cost_micros) AS cost_micros "
                 "FROM activity WHERE quarter >= ? / 900000 AND quarter < ? / 900000",
                 SQL(INT(from), INT(until)));
    return json_first(rows) ? cJSON_DetachItemFromArray(rows, 0) : cJSON_CreateObject();
}

cJSON *browse_chats(Db *db)
{
    return sql_json(
        db,
        "SELECT c.id, m.sent_at, m.is_ours, m.kind, substr(m.text, 1, 200) AS text, " FILE_NAME_OF_M
        " AS media_name "
        "FROM chats c LEFT JOIN messages m "
        "ON m.id = (SELECT max(id) FROM messages WHERE chat_id = c.id AND NOT is_note) "
        "WHERE m.id NOT NULL OR (c.allowed_at NOT NULL AND NOT c.is_local) "
        "ORDER BY m.id DESC, c.id",
        NULL);
}

cJSON *browse_messages(Db *db, int64_t chat_id, int64_t before_id, int64_t limit)
{
    return sql_json(
        db,
        "SELECT m.id, m.is_ours, ifnull(m.sender_name, m.sender) AS sender, m.sent_at, "
        "m.media_state = 'saved' AND m.kind <> 'deleted' AND m.media_type IN " BROWSE_PICTURE_TYPES
        " AS has_picture, "
        "m.is_note, m.kind, m.text, m.quoted, " FILE_NAME_OF_M
        " AS media_name, m.taint, m.turn_id, " FATE_OF_ANY_M
        " AS fate FROM messages m WHERE m.chat_id = ? AND m.id < ? "
        "ORDER BY m.id DESC LIMIT ?",
        SQL(INT(chat_id), INT(before_id), INT(limit)));
}

int64_t browse_page_past(Db *db, int64_t chat_id, int64_t message_id, int64_t count)
{
    int64_t id = sql_int(
        db, "SELECT id FROM messages WHERE chat_id = ? AND id > ? ORDER BY id LIMIT 1 OFFSET ?",
        SQL(INT(chat_id), INT(message_id), INT(count)));
    return id ? id : NEVER;
}

int64_t browse_count(Db *db, int64_t chat_id, int64_t from_id, int64_t before_id, int64_t limit)
{
    return sql_int(db,
                   "SELECT count(*) FROM (SELECT 1 FROM messages "
                   "WHERE chat_id = ? AND id >= ? AND id < ? LIMIT ?)",
                   SQL(INT(chat_id), INT(from_id), INT(before_id), INT(limit)));
}

cJSON *browse_picture(Db *db, int64_t message_id)
{
    return sql_json(db,
                    "SELECT media_file, media_type FROM messages WHERE id = ? "
                    "AND media_state = 'saved' AND kind <> 'deleted' "
                    "AND media_type IN " BROWSE_PICTURE_TYPES,
                    SQL(INT(message_id)));
}

/* Each condition is that of an index. */
#define CALLS(condition)                                                                           \
    "SELECT a.id, turn_id, at, tool, summary, risk, verdict, mandate, turn_taint AS taint, "       \
    "a.state, c.label AS chat FROM calls a CROSS JOIN turns t ON t.id = turn_id "                  \
    "CROSS JOIN chats c ON c.id = t.chat_id WHERE a.id < ? AND " condition                         \
    " ORDER BY a.id DESC LIMIT ?"

cJSON *browse_calls(Db *db, const char *filter, int64_t before_id, int64_t limit)
{
    static const char *const queries[][2] = {
        {"all", CALLS("true")},
        {"effects", CALLS("is_effect")},
        {"stopped", CALLS("a.state IN ('denied', 'refused', 'unmandated')")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        if (text_is(filter, queries[i][0]))
            return sql_json(db, queries[i][1], SQL(INT(before_id), INT(limit)));
    return NULL;
}
