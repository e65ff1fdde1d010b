#include "store/skill_consents.h"

#include "store/sql.h"

char *skill_consent_get(Db *db, const char *name)
{
    return sql_text(db, "SELECT hash FROM skill_consents WHERE name = ?", SQL(TEXT(name)));
}

void skill_consent_give(Db *db, const char *name, const char *hash, bool covers_guests)
{
    sql_run(db, "REPLACE INTO skill_consents VALUES (?, ?, ?)",
            SQL(TEXT(name), TEXT(hash), INT(covers_guests)));
}

bool skill_consent_covers_guests(Db *db, const char *name)
{
    return sql_int(db, "SELECT covers_guests FROM skill_consents WHERE name = ?", SQL(TEXT(name)));
}

bool skill_consent_revoke(Db *db, const char *name)
{
    sql_run(db, "DELETE FROM skill_uses WHERE name = ?", SQL(TEXT(name)));
    return sql_run(db, "DELETE FROM skill_consents WHERE name = ?", SQL(TEXT(name)));
}

char *skill_taint_get(Db *db, const char *name)
{
    return sql_text(db, "SELECT taint FROM skill_taints WHERE name = ?", SQL(TEXT(name)));
}

void skill_taint_set(Db *db, const char *name, const char *taint)
{
    if (taint)
        sql_run(db, "REPLACE INTO skill_taints VALUES (?, ?)", SQL(TEXT(name), TEXT(taint)));
    else
        sql_run(db, "DELETE FROM skill_taints WHERE name = ?", SQL(TEXT(name)));
}

void skill_use_add(Db *db, int64_t turn_id, const char *name, const char *permissions, int64_t now)
{
    sql_run(db, "REPLACE INTO skill_uses SELECT id, ?2, chat_id, ?3, ?4 FROM turns WHERE id = ?1",
            SQL(INT(turn_id), TEXT(name), TEXT(permissions), INT(now)));
}

char *skill_uses_names(Db *db, int64_t turn_id)
{
    return sql_text(db, "SELECT group_concat(name, ', ') FROM skill_uses WHERE turn_id = ?",
                    SQL(INT(turn_id)));
}

char *skill_uses_permissions(Db *db, int64_t turn_id)
{
    /* The space keeps an empty manifest apart from no skill at all. */
    return sql_text(db,
                    "SELECT group_concat(permissions || ' ', '') FROM skill_uses WHERE turn_id = ?",
                    SQL(INT(turn_id)));
}

bool skill_was_used(Db *db, const char *name, int64_t turn_id, int64_t since)
{
    return sql_int(db,
                   "SELECT 1 FROM skill_uses WHERE name = ?1 AND (turn_id = ?2 OR at >= ?3 "
                   "AND chat_id = (SELECT chat_id FROM turns WHERE id = ?2))",
                   SQL(TEXT(name), INT(turn_id), INT(since)));
}
