#include "store/knocks.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/sql.h"

static const SqlField fields[] = {FIELD(Chat, channel),  FIELD(Chat, key),       FIELD(Chat, name),
                                  FIELD(Chat, is_group), FIELD(Chat, watermark), {0}};
static const SqlRecord chat_record = {sizeof(Chat), fields, (GDestroyNotify)chat_free};

void knock_record(Db *db, const char *channel, const char *key, const char *name, bool is_group,
                  int64_t seen_at)
{
    g_autofree char *line = text_is_set(name) ? text_one_line(name, 60) : NULL;
    if (sql_int(db,
                "SELECT 1 FROM knocks WHERE channel = ? AND key = ? AND name IS ? AND seen_at > ?",
                SQL(TEXT(channel), TEXT(key), TEXT(line), INT(seen_at - HOUR_MS))))
        return;
    sql_run(db, "REPLACE INTO knocks VALUES (?, ?, ?, ?, ?)",
            SQL(TEXT(channel), TEXT(key), TEXT(line), INT(is_group), INT(seen_at)));
    sql_run(db,
            "DELETE FROM knocks WHERE (channel, key) IN (SELECT channel, key FROM knocks "
            "WHERE is_group = ? ORDER BY seen_at DESC LIMIT -1 OFFSET 300)",
            SQL(INT(is_group)));
}

GPtrArray *knocks_list(Db *db)
{
    return sql_all(
        db, &chat_record,
        "SELECT channel, key, name, is_group, seen_at AS watermark FROM knocks k "
        "WHERE NOT EXISTS (SELECT 1 FROM chats WHERE channel = k.channel AND key = k.key "
        "AND allowed_at NOT NULL) ORDER BY seen_at DESC",
        NULL);
}
