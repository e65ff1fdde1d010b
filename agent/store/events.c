#include "store/events.h"

#include "store/sql.h"

SQL_RECORD(EventWrite, event_write, FIELD(EventWrite, id), FIELD(EventWrite, turn_id),
           FIELD(EventWrite, at), FIELD(EventWrite, url), FIELD(EventWrite, label),
           FIELD(EventWrite, old_text), FIELD(EventWrite, new_text), FIELD(EventWrite, is_undone));

int64_t event_mark_seen(Db *db, const char *url, const char *tag)
{
    int64_t id = sql_int(db, "SELECT id FROM events WHERE url = ?", SQL(TEXT(url)));
    if (!id)
        return sql_insert(db, "INSERT INTO events (url, tag) VALUES (?, ?)",
                          SQL(TEXT(url), TEXT(tag)));
    sql_run(db, "UPDATE events SET tag = ?1 WHERE id = ?2 AND tag IS NOT ?1",
            SQL(TEXT(tag), INT(id)));
    return id;
}

char *event_url(Db *db, int64_t id)
{
    return sql_text(db, "SELECT url FROM events WHERE id = ?", SQL(INT(id)));
}

char *event_seen_tag(Db *db, int64_t id)
{
    return sql_text(db, "SELECT tag FROM events WHERE id = ?", SQL(INT(id)));
}

int64_t event_write_add(Db *db, const EventWrite *write)
{
    return sql_insert(db,
                      "INSERT INTO event_writes (turn_id, at, url, label, old_text, new_text) "
                      "VALUES (?, ?, ?, ?, ?, ?)",
                      SQL(INT(write->turn_id), INT(write->at), TEXT(write->url), TEXT(write->label),
                          TEXT(write->old_text), TEXT(write->new_text)));
}

void event_write_save(Db *db, const EventWrite *write)
{
    sql_run(
        db, "UPDATE event_writes SET old_text = ?, new_text = ?, is_undone = ? WHERE id = ?",
        SQL(TEXT(write->old_text), TEXT(write->new_text), INT(write->is_undone), INT(write->id)));
}

void event_write_remove(Db *db, int64_t id)
{
    sql_run(db, "DELETE FROM event_writes WHERE id = ?", SQL(INT(id)));
}

GPtrArray *event_writes_of_turn(Db *db, int64_t turn_id, bool are_undone)
{
    return sql_all(db, &event_write_record,
                   "SELECT * FROM event_writes WHERE turn_id = ?1 AND is_undone = ?2 "
                   "ORDER BY iif(?2, id, -id)",
                   SQL(INT(turn_id), INT(are_undone)));
}
