#include "store/external_ids.h"

#include "store/sql.h"

Chat *external_chat_at(Db *db, const char *channel, const char *address)
{
    return chat_get(db, sql_int(db,
                                "SELECT id FROM chats "
                                "WHERE channel = ? AND address = ? AND allowed_at NOT NULL",
                                SQL(TEXT(channel), TEXT(address))));
}

char *external_text(Db *db, int64_t chat_id, const char *external_id)
{
    return sql_text(db,
                    "SELECT text FROM messages WHERE chat_id = ?1 AND external_id = ?2 UNION ALL "
                    "SELECT text FROM outbox WHERE chat_id = ?1 AND external_id = ?2",
                    SQL(INT(chat_id), TEXT(external_id)));
}

char *external_last_received(Db *db, int64_t chat_id)
{
    return sql_text(db,
                    "SELECT external_id FROM messages WHERE chat_id = ? AND NOT is_ours "
                    "ORDER BY id DESC LIMIT 1",
                    SQL(INT(chat_id)));
}

Message *external_message(Db *db, int64_t chat_id, const char *external_id)
{
    return message_get(db,
                       sql_int(db, "SELECT id FROM messages WHERE chat_id = ? AND external_id = ?",
                               SQL(INT(chat_id), TEXT(external_id))));
}
