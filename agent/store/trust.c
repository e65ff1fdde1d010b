#include "store/trust.h"

#include "store/sql.h"

void always_add(Db *db, int64_t chat_id, const char *key)
{
    sql_run(db, "INSERT OR IGNORE INTO always (chat_id, key) VALUES (?, ?)",
            SQL(INT(chat_id), TEXT(key)));
}

bool always_has(Db *db, int64_t chat_id, const char *key)
{
    return sql_int(db, "SELECT 1 FROM always WHERE chat_id = ? AND key = ?",
                   SQL(INT(chat_id), TEXT(key)));
}

GStrv always_list(Db *db, int64_t chat_id)
{
    return sql_texts(db, "SELECT key FROM always WHERE chat_id = ? ORDER BY id", SQL(INT(chat_id)));
}

void always_remove(Db *db, int64_t chat_id, const char *key)
{
    sql_run(db, "DELETE FROM always WHERE chat_id = ? AND key = ?", SQL(INT(chat_id), TEXT(key)));
}

void address_confirm(Db *db, const char *address)
{
    sql_run(db, "INSERT OR IGNORE INTO confirmed_addresses VALUES (?)", SQL(TEXT(address)));
}

bool address_is_confirmed(Db *db, const char *address)
{
    return sql_int(db, "SELECT 1 FROM confirmed_addresses WHERE address = ?", SQL(TEXT(address)));
}

GStrv texts_typed_like(Db *db, int64_t chat_id, const char *pattern)
{
    return sql_texts(db,
                     "SELECT text FROM messages WHERE chat_id = ? AND NOT is_ours "
                     "AND taint IS NULL AND kind <> 'audio' AND text LIKE ? "
                     "ORDER BY id DESC LIMIT 200",
                     SQL(INT(chat_id), TEXT(pattern)));
}
