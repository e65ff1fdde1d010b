#include "store/guest_folders.h"

#include "store/sql.h"

char *guest_folder_get(Db *db, int64_t chat_id)
{
    return sql_text(db, "SELECT path FROM guest_folders WHERE chat_id = ?", SQL(INT(chat_id)));
}

void guest_folder_set_once(Db *db, int64_t chat_id, const char *path)
{
    sql_run(db, "INSERT INTO guest_folders VALUES (?, ?) ON CONFLICT (chat_id) DO NOTHING",
            SQL(INT(chat_id), TEXT(path)));
}

bool guest_folder_holds(Db *db, const char *path)
{
    return sql_int(db, "SELECT 1 FROM guest_folders WHERE instr(? || '/', path || '/') = 1",
                   SQL(TEXT(path)));
}

GStrv guest_folders_all(Db *db)
{
    return sql_texts(db, "SELECT path FROM guest_folders ORDER BY path", NULL);
}

GArray *guest_notes_chats(Db *db)
{
    return sql_ints(db, "SELECT DISTINCT chat_id FROM guest_notes", NULL);
}

bool guest_notes_exist(Db *db, int64_t chat_id)
{
    return sql_int(db, "SELECT 1 FROM guest_notes WHERE chat_id = ?", SQL(INT(chat_id)));
}

char *guest_notes_take(Db *db, int64_t chat_id)
{
    char *list = sql_text(
        db,
        "SELECT group_concat('- ' || text || ifnull(' (until ' || expires || ')', '') || char(10), "
        "'') FROM (SELECT * FROM guest_notes WHERE chat_id = ? "
        "AND (expires IS NULL OR expires >= date('now', '-12 hours')) ORDER BY id)",
        SQL(INT(chat_id)));
    sql_run(db, "DELETE FROM guest_notes WHERE chat_id = ?", SQL(INT(chat_id)));
    return list;
}
