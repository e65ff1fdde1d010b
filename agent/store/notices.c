#include "store/notices.h"

#include "store/sql.h"

void notice_add(Db *db, const char *text, const char *failing_channel)
{
    sql_run(db, "INSERT INTO notices (text, failing_channel) VALUES (?, ?)",
            SQL(TEXT(text), TEXT(failing_channel)));
}

void notice_add_about(Db *db, const char *text, int64_t chat_id)
{
    sql_run(db,
            "INSERT INTO notices (text, failing_channel, chat_id) "
            "SELECT ?, channel, id FROM chats WHERE id = ?",
            SQL(TEXT(text), INT(chat_id)));
}

bool notices_are_waiting(Db *db)
{
    return sql_int(db, "SELECT max(id) FROM notices", NULL);
}

cJSON *notices_take(Db *db)
{
    cJSON *notices = sql_json(db, "SELECT * FROM notices ORDER BY id", NULL);
    sql_run(db, "DELETE FROM notices", NULL);
    return notices;
}
