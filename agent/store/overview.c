#include "store/overview.h"

#include "store/fate.h"
#include "store/sql.h"

cJSON *overview_chats(Db *db)
{
    return sql_json(db,
                    "SELECT channel, key, name, label, is_group, watermark, "
                    "(SELECT count(*) FROM messages INDEXED BY messages_open WHERE state <> 'done' "
                    " AND state <> 'encrypted' AND chat_id = chats.id) AS waiting, "
                    "(SELECT count(*) FROM outbox INDEXED BY outbox_open "
                    " WHERE state IN ('pending', 'sending') AND chat_id = chats.id) AS unsent "
                    "FROM chats WHERE allowed_at NOT NULL AND NOT is_local ORDER BY channel, id",
                    NULL);
}

cJSON *overview_refused(Db *db, int64_t since)
{
    return sql_json(
        db,
        "SELECT chat_id, channel, key, name, created_at, problem, EXISTS (SELECT 1 FROM outbox "
        "later "
        " WHERE later.id > outbox.id AND later.chat_id = outbox.chat_id AND later.state = 'sent') "
        " AS is_past FROM outbox INDEXED BY outbox_refused "
        "JOIN chats ON chats.id = chat_id WHERE state = 'refused' AND created_at >= ? "
        "ORDER BY created_at DESC LIMIT 10",
        SQL(INT(since)));
}

cJSON *overview_failing_sends(Db *db)
{
    return sql_json(db,
                    "SELECT chat_id, min(outbox.id), created_at, problem "
                    "FROM outbox INDEXED BY outbox_open CROSS JOIN chats ON chats.id = chat_id "
                    "WHERE state IN ('pending', 'sending') AND problem NOT NULL "
                    "AND allowed_at NOT NULL GROUP BY chat_id",
                    NULL);
}

#define FATES(filter)                                                                              \
    "SELECT * FROM (SELECT m.id, label, m.sent_at, m.kind, m.text, " FATE_OF_M " AS fate "         \
    "FROM messages m CROSS JOIN chats ON chats.id = m.chat_id WHERE NOT is_ours AND " filter       \
    " ORDER BY m.id DESC LIMIT ?2) ORDER BY id"

cJSON *overview_fates(Db *db, int64_t chat_id, int64_t limit)
{
    return sql_json(db, chat_id ? FATES("m.chat_id = ?1") : FATES("NOT ?1"),
                    SQL(INT(chat_id), INT(limit)));
}

cJSON *overview_unmatched(Db *db)
{
    return sql_json(db, "SELECT * FROM unmatched ORDER BY seen_at DESC LIMIT 10", NULL);
}
