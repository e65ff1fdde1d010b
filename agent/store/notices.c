#include "store/notices.h"

#include "base/text.h"
#include "store/people.h"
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

void notice_add_for_each(Db *db, const Settings *settings, const char *text, const char *channel)
{
    g_autoptr(GPtrArray) people = people_list(db, settings);
    int64_t added = 0;
    for (guint i = 0; i < people->len; i++) {
        const GPtrArray *chats = ((Person *)people->pdata[i])->chats;
        ARRAY_EACH (const Chat, chat, chats) {
            if (chat->is_local || !text_is(chat->channel, channel))
                continue;
            added += sql_run(db, "INSERT INTO notices (text, chat_id) VALUES (?, ?)",
                             SQL(TEXT(text), INT(chat->id)));
            break;
        }
    }
    if (!added)
        notice_add(db, text, NULL);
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
