#include "store/outbox.h"

#include "store/sql.h"

static const char *const states[] = {"pending", "sending", "sent", "refused", "cancelled", NULL};

SQL_RECORD(Outgoing, outgoing, FIELD(Outgoing, id), FIELD(Outgoing, chat_id),
           FIELD(Outgoing, message_id), FIELD(Outgoing, text), FIELD(Outgoing, file),
           FIELD(Outgoing, file_name), FIELD(Outgoing, send_key), FIELD(Outgoing, question_id),
           FIELD(Outgoing, question_token), FIELD(Outgoing, choices),
           ENUM_FIELD(Outgoing, state, states), FIELD(Outgoing, attempts),
           FIELD(Outgoing, unknowns), FIELD(Outgoing, created_at), FIELD(Outgoing, due_at),
           FIELD(Outgoing, not_before), FIELD(Outgoing, problem));

/* After so many, knocking every minute could get the number into trouble. */
#define EAGER_ATTEMPTS 6

#define SELECT_PARTS                                                                               \
    "SELECT outbox.*, token AS question_token, choices FROM outbox "                               \
    "LEFT JOIN questions ON questions.id = question_id "
#define OPEN "outbox INDEXED BY outbox_open WHERE state IN ('pending', 'sending')"
/* A part that was erased on its way has no text left to send again. */
#define STATE_TO_RETRY                                                                             \
    "iif((SELECT kind FROM messages WHERE id = message_id) = 'deleted', 'cancelled', 'pending')"

/* Only a file's name is stored, since a home can be moved or restored elsewhere. */
static Outgoing *with_path(const Db *db, Outgoing *part)
{
    if (part && part->file) {
        g_autofree char *state = g_path_get_dirname(db->path);
        g_autofree char *name = g_path_get_basename(part->file);
        g_free(part->file);
        part->file = g_build_filename(state, "outgoing", name, NULL);
    }
    return part;
}

static GPtrArray *with_paths(const Db *db, GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        with_path(db, parts->pdata[i]);
    return parts;
}

void outbox_add(Db *db, const Outgoing *part)
{
    g_autofree char *file = part->file ? g_path_get_basename(part->file) : NULL;
    sql_run(db,
            "INSERT INTO outbox (chat_id, message_id, text, file, file_name, send_key, "
            "question_id, created_at) VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), ?)",
            SQL(INT(part->chat_id), INT(part->message_id), TEXT(part->text), TEXT(file),
                TEXT(part->file_name), TEXT(part->send_key), INT(part->question_id),
                INT(part->created_at)));
}

GPtrArray *outbox_heads(Db *db, const char *channel)
{
    return with_paths(db, sql_all(db, &outgoing_record,
                                  SELECT_PARTS
                                  "WHERE outbox.id IN (SELECT (SELECT min(id) FROM " OPEN
                                  " AND chat_id = chats.id) FROM chats "
                                  "WHERE channel = ? AND allowed_at NOT NULL) ORDER BY outbox.id",
                                  SQL(TEXT(channel))));
}

GPtrArray *outbox_last_parts(Db *db, int64_t chat_id)
{
    return with_paths(db,
                      sql_all(db, &outgoing_record,
                              SELECT_PARTS
                              "WHERE state = 'pending' AND outbox.id IN (SELECT max(id) FROM " OPEN
                              " AND chat_id = ? GROUP BY message_id) ORDER BY outbox.id",
                              SQL(INT(chat_id))));
}

Outgoing *outbox_find(Db *db, const char *id)
{
    return with_path(db, sql_one(db, &outgoing_record,
                                 SELECT_PARTS "WHERE send_key = ?1 OR external_id = ?1",
                                 SQL(TEXT(id))));
}

bool outbox_mark_sending(Db *db, int64_t id)
{
    return sql_run(db,
                   "UPDATE outbox SET state = 'sending', attempts = attempts + 1 "
                   "WHERE id = ? AND state = 'pending'",
                   SQL(INT(id)));
}

void outbox_mark_sent(Db *db, int64_t id, const char *external_id, int64_t sent_at,
                      int64_t next_part_at)
{
    sql_run(db,
            "UPDATE outbox SET state = 'sent', external_id = ?, sent_at = ?, problem = NULL "
            "WHERE id = ?",
            SQL(TEXT(external_id), INT(sent_at), INT(id)));
    sql_run(db,
            "UPDATE outbox SET due_at = ?2 WHERE state = 'pending' "
            "AND message_id = (SELECT message_id FROM outbox WHERE id = ?1)",
            SQL(INT(id), INT(next_part_at)));
}

void outbox_mark_retry(Db *db, int64_t id, const char *problem, bool may_have_arrived,
                       int64_t due_at, int64_t not_before)
{
    sql_run(db,
            "UPDATE outbox SET state = " STATE_TO_RETRY ", problem = ?, unknowns = unknowns + ?, "
            "due_at = ?, not_before = ? WHERE id = ?",
            SQL(TEXT(problem), INT(may_have_arrived), INT(due_at), INT(not_before), INT(id)));
}

bool outbox_mark_refused(Db *db, int64_t id, const char *problem)
{
    sql_run(db, "UPDATE outbox SET state = 'refused', problem = ? WHERE id = ?",
            SQL(TEXT(problem), INT(id)));
    return sql_int(db,
                   "SELECT count(*) FROM outbox WHERE state = 'refused' AND message_id = "
                   "(SELECT message_id FROM outbox WHERE id = ?)",
                   SQL(INT(id))) <= 1;
}

void outbox_take_back(Db *db, int64_t id, const char *problem)
{
    sql_run(db,
            "UPDATE outbox SET external_id = NULL, sent_at = NULL, unknowns = 0, problem = ?, "
            "state = ifnull((SELECT state FROM outbox AS other WHERE state = 'cancelled' "
            "AND other.message_id = outbox.message_id), " STATE_TO_RETRY ") WHERE id = ?",
            SQL(TEXT(problem), INT(id)));
}

void outbox_cancel_message(Db *db, int64_t message_id)
{
    sql_run(db, "UPDATE outbox SET state = 'cancelled' WHERE message_id = ? AND state = 'pending'",
            SQL(INT(message_id)));
}

void outbox_hold_in_flight(Db *db, const char *channel, int64_t not_before)
{
    sql_run(db,
            "UPDATE outbox SET not_before = ? WHERE id IN (SELECT id FROM " OPEN
            " AND state = 'sending' AND chat_id IN (SELECT id FROM chats WHERE channel = ?))",
            SQL(INT(not_before), TEXT(channel)));
}

void outbox_recover(Db *db, const char *channel)
{
    sql_run(db,
            "UPDATE outbox SET unknowns = unknowns + (state = 'sending'), state = " STATE_TO_RETRY
            ", due_at = iif(attempts < ?, 0, due_at) WHERE id IN (SELECT id FROM " OPEN
            " AND attempts > 0 AND chat_id IN (SELECT id FROM chats WHERE channel = ?))",
            SQL(INT(EAGER_ATTEMPTS), TEXT(channel)));
}

bool outbox_cancel(Db *db, int64_t chat_id, int64_t question_id)
{
    return sql_run(
        db,
        "UPDATE outbox SET state = 'cancelled' WHERE id IN (SELECT id FROM " OPEN
        " AND state = 'pending' AND chat_id = ?1 AND iif(?2, message_id IN "
        "(SELECT message_id FROM outbox WHERE question_id = ?2), "
        "(SELECT turn_id NOT NULL AND NOT is_scheduled FROM messages WHERE id = message_id)))",
        SQL(INT(chat_id), INT(question_id)));
}

bool outbox_has_tried_question(Db *db, int64_t question_id)
{
    return sql_int(db,
                   "SELECT 1 FROM outbox WHERE question_id = ? "
                   "AND (state = 'sending' OR unknowns > 0)",
                   SQL(INT(question_id)));
}

bool outbox_has_refused_question(Db *db, int64_t question_id)
{
    return sql_int(db,
                   "SELECT 1 FROM outbox WHERE state = 'refused' AND message_id IN "
                   "(SELECT message_id FROM outbox WHERE question_id = ?)",
                   SQL(INT(question_id)));
}
