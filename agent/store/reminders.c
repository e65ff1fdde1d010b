#include "store/reminders.h"

#include "base/clock.h"
#include "store/sql.h"

SQL_RECORD(Reminder, reminder, FIELD(Reminder, id), FIELD(Reminder, chat_id), FIELD(Reminder, text),
           FIELD(Reminder, taint), FIELD(Reminder, start), FIELD(Reminder, repeat),
           FIELD(Reminder, zone), FIELD(Reminder, due_at), FIELD(Reminder, fired_at),
           FIELD(Reminder, state), FIELD(Reminder, set_in_turn), FIELD(Reminder, cancelled_in_turn),
           FIELD(Reminder, permissions), FIELD(Reminder, job_turn), FIELD(Reminder, watch_url),
           FIELD(Reminder, is_page_down), FIELD(Reminder, is_failing));

#define PENDING " FROM reminders WHERE state = 'pending'"
#define ON_CHANNEL " AND (SELECT channel FROM chats WHERE id = chat_id AND allowed_at NOT NULL) = ?"
#define SOONEST_FIRST " ORDER BY due_at, id"

int64_t reminder_add(Db *db, const Reminder *reminder)
{
    return sql_insert(db,
                      "INSERT INTO reminders (chat_id, text, taint, start, repeat, zone, due_at, "
                      "set_in_turn, permissions, watch_url) "
                      "VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?)",
                      SQL(INT(reminder->chat_id), TEXT(reminder->text), TEXT(reminder->taint),
                          TEXT(reminder->start), TEXT(reminder->repeat), TEXT(reminder->zone),
                          INT(reminder->due_at), INT(reminder->set_in_turn),
                          TEXT(reminder->permissions), TEXT(reminder->watch_url)));
}

void reminder_save(Db *db, const Reminder *reminder)
{
    sql_run(db,
            "UPDATE reminders SET start = ?, zone = ?, due_at = ?, fired_at = nullif(?, 0), "
            "state = ?, cancelled_in_turn = nullif(?, 0), job_turn = nullif(?, 0), "
            "is_page_down = ?, is_failing = ? WHERE id = ?",
            SQL(TEXT(reminder->start), TEXT(reminder->zone), INT(reminder->due_at),
                INT(reminder->fired_at), TEXT(reminder->state), INT(reminder->cancelled_in_turn),
                INT(reminder->job_turn), INT(reminder->is_page_down), INT(reminder->is_failing),
                INT(reminder->id)));
}

Reminder *reminder_get(Db *db, int64_t id)
{
    return sql_one(db, &reminder_record, "SELECT * FROM reminders WHERE id = ?", SQL(INT(id)));
}

Reminder *reminder_last_fired(Db *db, int64_t chat_id)
{
    return sql_one(db, &reminder_record,
                   "SELECT * FROM reminders WHERE chat_id = ? AND fired_at NOT NULL "
                   "AND permissions IS NULL ORDER BY fired_at DESC, id DESC",
                   SQL(INT(chat_id)));
}

GPtrArray *reminders_pending(Db *db, int64_t chat_id)
{
    return sql_all(db, &reminder_record, "SELECT *" PENDING " AND ? IN (0, chat_id)" SOONEST_FIRST,
                   SQL(INT(chat_id)));
}

GPtrArray *reminders_due(Db *db, const char *channel, int64_t now)
{
    return sql_all(db, &reminder_record,
                   "SELECT *" PENDING ON_CHANNEL " AND due_at <= ?" SOONEST_FIRST,
                   SQL(TEXT(channel), INT(now)));
}

int64_t reminders_next_due(Db *db, const char *channel)
{
    int64_t due_at =
        sql_int(db, "SELECT due_at" PENDING ON_CHANNEL SOONEST_FIRST, SQL(TEXT(channel)));
    return due_at ? due_at : NEVER;
}

GPtrArray *reminders_outside_zone(Db *db, const char *zone, int64_t now)
{
    return sql_all(db, &reminder_record,
                   "SELECT *" PENDING " AND repeat NOT NULL AND zone <> ? AND due_at > ?",
                   SQL(TEXT(zone), INT(now)));
}

GPtrArray *reminders_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(
        db, &reminder_record,
        "SELECT * FROM reminders WHERE ? IN (set_in_turn, cancelled_in_turn)" SOONEST_FIRST,
        SQL(INT(turn_id)));
}

Reminder *job_of_turn(Db *db, int64_t turn_id)
{
    return sql_one(db, &reminder_record, "SELECT * FROM reminders WHERE job_turn = ?",
                   SQL(INT(turn_id)));
}

char *job_watched_text(Db *db, int64_t id)
{
    return sql_text(db, "SELECT watch_text FROM reminders WHERE id = ?", SQL(INT(id)));
}

void job_save_watched_text(Db *db, int64_t id, const char *text, const char *change)
{
    sql_run(db,
            "UPDATE reminders SET watch_before = watch_text, watch_text = ?, is_page_down = 0 "
            "WHERE id = ?",
            SQL(TEXT(text), INT(id)));
    sql_run(db,
            "UPDATE turns SET input = ? WHERE id = (SELECT job_turn FROM reminders WHERE id = ?)",
            SQL(TEXT(change), INT(id)));
}

void job_rewind_watch(Db *db, int64_t id)
{
    sql_run(db, "UPDATE reminders SET watch_text = watch_before WHERE id = ?", SQL(INT(id)));
}
