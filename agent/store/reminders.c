#include "store/reminders.h"

#include "base/clock.h"
#include "store/sql.h"
#include "store/topics.h"

static const char *const states[] = {"pending", "done", "cancelled", NULL};

SQL_RECORD(Reminder, reminder, FIELD(Reminder, id), FIELD(Reminder, chat_id),
           FIELD(Reminder, from_chat_id), FIELD(Reminder, text), FIELD(Reminder, taint),
           FIELD(Reminder, start), FIELD(Reminder, repeat), FIELD(Reminder, zone),
           FIELD(Reminder, due_at), FIELD(Reminder, fired_at), ENUM_FIELD(Reminder, state, states),
           FIELD(Reminder, set_in_turn), FIELD(Reminder, cancelled_in_turn),
           FIELD(Reminder, permissions), FIELD(Reminder, job_turn), FIELD(Reminder, watch_url),
           FIELD(Reminder, is_page_down), FIELD(Reminder, is_failing), FIELD(Reminder, topic));

#define PENDING " FROM reminders WHERE state = 'pending'"
#define ON_CHANNEL                                                                                 \
    " AND (SELECT channel = ?1 AND allowed_at NOT NULL OR ?2 AND (allowed_at IS NULL OR "          \
    "is_local) FROM chats WHERE id = chat_id)"
#define VERSION_COLUMNS "text, taint, start, repeat, zone, due_at, permissions, watch_url"
#define SOONEST_FIRST " ORDER BY due_at, id"

int64_t reminder_add(Db *db, const Reminder *reminder)
{
    g_autofree char *topic =
        reminder->from_chat_id ? NULL : topic_in_hand(db, reminder->chat_id, reminder->set_in_turn);
    return sql_insert(db,
                      "INSERT INTO reminders (chat_id, text, taint, start, repeat, zone, due_at, "
                      "set_in_turn, permissions, watch_url, from_chat_id, topic) "
                      "VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, nullif(?, 0), ?)",
                      SQL(INT(reminder->chat_id), TEXT(reminder->text), TEXT(reminder->taint),
                          TEXT(reminder->start), TEXT(reminder->repeat), TEXT(reminder->zone),
                          INT(reminder->due_at), INT(reminder->set_in_turn),
                          TEXT(reminder->permissions), TEXT(reminder->watch_url),
                          INT(reminder->from_chat_id), TEXT(topic)));
}

void reminder_save(Db *db, const Reminder *reminder)
{
    sql_run(db,
            "UPDATE reminders SET permissions = ?1, watch_url = ?2, "
            "watch_text = iif(watch_url IS ?2, watch_text, NULL), "
            "watch_before = iif(watch_url IS ?2, watch_before, NULL) "
            "WHERE id = ?3 AND (permissions IS NOT ?1 OR watch_url IS NOT ?2)",
            SQL(TEXT(reminder->permissions), TEXT(reminder->watch_url), INT(reminder->id)));
    sql_run(db,
            "UPDATE reminders SET start = ?, zone = ?, due_at = ?, fired_at = nullif(?, 0), "
            "state = ?, cancelled_in_turn = nullif(?, 0), job_turn = nullif(?, 0), "
            "is_page_down = ?, is_failing = ?, text = ?, taint = ?, repeat = ? WHERE id = ?",
            SQL(TEXT(reminder->start), TEXT(reminder->zone), INT(reminder->due_at),
                INT(reminder->fired_at), TEXT(states[reminder->state]),
                INT(reminder->cancelled_in_turn), INT(reminder->job_turn),
                INT(reminder->is_page_down), INT(reminder->is_failing), TEXT(reminder->text),
                TEXT(reminder->taint), TEXT(reminder->repeat), INT(reminder->id)));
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

GPtrArray *reminders_due(Db *db, const char *channel, bool with_strays, int64_t now)
{
    return sql_all(db, &reminder_record,
                   "SELECT *" PENDING ON_CHANNEL " AND due_at <= ?3" SOONEST_FIRST,
                   SQL(TEXT(channel), INT(with_strays), INT(now)));
}

int64_t reminders_next_due(Db *db, const char *channel, bool with_strays)
{
    int64_t due_at = sql_int(db, "SELECT due_at" PENDING ON_CHANNEL SOONEST_FIRST,
                             SQL(TEXT(channel), INT(with_strays)));
    return due_at ? due_at : NEVER;
}

GPtrArray *reminders_outside_zone(Db *db, const char *zone, int64_t now)
{
    return sql_all(db, &reminder_record,
                   "SELECT *" PENDING " AND repeat NOT NULL AND zone <> ? AND due_at > ?",
                   SQL(TEXT(zone), INT(now)));
}

GPtrArray *reminders_fired_after(Db *db, int64_t time)
{
    return sql_all(
        db, &reminder_record,
        "SELECT * FROM reminders WHERE fired_at > ? AND state <> 'cancelled' ORDER BY id",
        SQL(INT(time)));
}

GPtrArray *reminders_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(
        db, &reminder_record,
        "SELECT * FROM reminders WHERE ? IN (set_in_turn, cancelled_in_turn)" SOONEST_FIRST,
        SQL(INT(turn_id)));
}

void reminder_keep_version(Db *db, int64_t id, int64_t turn_id)
{
    sql_run(db,
            "INSERT OR IGNORE INTO reminder_edits SELECT ?, id, false, " VERSION_COLUMNS
            " FROM reminders WHERE id = ?",
            SQL(INT(turn_id), INT(id)));
}

GPtrArray *reminder_versions(Db *db, int64_t turn_id, bool are_undone)
{
    return sql_all(db, &reminder_record,
                   "SELECT reminder_id AS id, " VERSION_COLUMNS
                   " FROM reminder_edits WHERE turn_id = ? AND is_undone = ?",
                   SQL(INT(turn_id), INT(are_undone)));
}

void reminder_swap_version(Db *db, int64_t id, int64_t turn_id, bool is_undone)
{
    sql_run(db,
            "REPLACE INTO reminder_edits SELECT ?, id, ?, " VERSION_COLUMNS
            " FROM reminders WHERE id = ?",
            SQL(INT(turn_id), INT(is_undone), INT(id)));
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
