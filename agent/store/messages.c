#include "store/messages.h"

#include "store/sql.h"
#include "store/topics.h"

static const char *const states[] = {"encrypted", "new",  "running", "queued",
                                     "taken",     "done", NULL};
static const char *const media_states[] = {NULL, "remote", "wanted", "saved", "failed", NULL};

SQL_RECORD(Message, message, FIELD(Message, id), FIELD(Message, chat_id), FIELD(Message, turn_id),
           FIELD(Message, is_ours), FIELD(Message, sender), FIELD(Message, sender_name),
           FIELD(Message, sent_at), FIELD(Message, stored_at), FIELD(Message, kind),
           FIELD(Message, text), FIELD(Message, quoted), FIELD(Message, taint),
           FIELD(Message, is_addressed), FIELD(Message, is_scheduled), FIELD(Message, in_history),
           FIELD(Message, answers), FIELD(Message, media_ref), FIELD(Message, media_type),
           FIELD(Message, media_name), ENUM_FIELD(Message, media_state, media_states),
           FIELD(Message, media_file), FIELD(Message, media_problem), FIELD(Message, media_size),
           ENUM_FIELD(Message, state, states), FIELD(Message, expires_at), FIELD(Message, topic),
           FIELD(Message, album));

/* Spelled so that SQLite uses the small index of open messages, whatever the history's size. */
#define OPEN "messages INDEXED BY messages_open WHERE state <> 'done'"

Message *message_get(Db *db, int64_t id)
{
    return sql_one(db, &message_record, "SELECT * FROM messages WHERE id = ?", SQL(INT(id)));
}

GPtrArray *messages_in_state(Db *db, int64_t chat_id, MessageState state, int64_t limit)
{
    return sql_all(db, &message_record,
                   "SELECT * FROM " OPEN " AND state = ? AND chat_id = ? ORDER BY id LIMIT ?",
                   SQL(TEXT(states[state]), INT(chat_id), INT(limit)));
}

GPtrArray *messages_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(db, &message_record,
                   "SELECT * FROM messages WHERE turn_id = ? AND NOT is_ours AND kind <> 'deleted' "
                   "ORDER BY id",
                   SQL(INT(turn_id)));
}

GPtrArray *messages_history(Db *db, const Chat *chat, int64_t limit)
{
    return sql_all(db, &message_record,
                   "SELECT * FROM (SELECT * FROM messages WHERE chat_id = ? AND id > ? "
                   "AND state = 'done' AND in_history ORDER BY id DESC LIMIT ?) ORDER BY id",
                   SQL(INT(chat->id), INT(chat->history_from), INT(limit)));
}

GStrv messages_latest_commands(Db *db, int64_t chat_id, int64_t since, int64_t after_turn_id)
{
    return sql_texts(
        db,
        "SELECT text FROM (SELECT * FROM messages WHERE chat_id = ?1 ORDER BY id DESC "
        "LIMIT 50) m WHERE fate = 'a command' AND stored_at >= ?2 AND id > coalesce("
        "(SELECT max(id) FROM messages WHERE turn_id = ?3 AND NOT is_ours), "
        "(SELECT command_id FROM turns WHERE id = ?3), 0) AND NOT EXISTS (SELECT 1 "
        "FROM turns WHERE chat_id = m.chat_id AND created_at >= ?2 AND command_id = m.id) "
        "ORDER BY id DESC",
        SQL(INT(chat_id), INT(since), INT(after_turn_id)));
}

bool messages_exist(Db *db)
{
    return sql_int(db, "SELECT 1 FROM messages LIMIT 1", NULL);
}

bool messages_received_text(Db *db, int64_t chat_id, const char *text)
{
    return sql_int(db,
                   "SELECT 1 FROM messages WHERE chat_id = ? AND NOT is_ours AND instr(text, ?) "
                   "ORDER BY id DESC LIMIT 1",
                   SQL(INT(chat_id), TEXT(text)));
}

GArray *messages_chats_with(Db *db, MessageState state)
{
    return sql_ints(db,
                    "SELECT id FROM (SELECT id, (SELECT min(id) FROM " OPEN
                    " AND state = ? AND chat_id = chats.id) AS first FROM chats "
                    "WHERE allowed_at NOT NULL) WHERE first NOT NULL ORDER BY first",
                    SQL(TEXT(states[state])));
}

bool messages_queued_span(Db *db, int64_t chat_id, int64_t *oldest, int64_t *newest)
{
#define QUEUED "SELECT stored_at FROM " OPEN " AND state = 'queued' AND chat_id = ? ORDER BY id"
    *oldest = sql_int(db, QUEUED, SQL(INT(chat_id)));
    *newest = sql_int(db, QUEUED " DESC", SQL(INT(chat_id)));
    return *oldest != 0;
}

void message_set_state(Db *db, int64_t id, MessageState state)
{
    sql_run(db, "UPDATE messages SET state = ? WHERE id = ?", SQL(TEXT(states[state]), INT(id)));
}

void message_queue(Db *db, int64_t id)
{
    sql_run(db, "UPDATE messages SET state = 'queued', fate = NULL, in_history = 1 WHERE id = ?",
            SQL(INT(id)));
}

#define FINISH "SET state = 'done', fate = ?1, in_history = ?2 AND kind <> 'deleted' "

void message_finish(Db *db, int64_t id, const char *fate, bool in_history)
{
    sql_run(db, "UPDATE messages " FINISH "WHERE id = ?3",
            SQL(TEXT(fate), INT(in_history), INT(id)));
}

void message_give_to_turn(Db *db, int64_t id, int64_t turn_id)
{
    sql_run(db, "UPDATE messages SET state = 'taken', turn_id = ? WHERE id = ?",
            SQL(INT(turn_id), INT(id)));
}

void messages_finish_turn(Db *db, int64_t turn_id, const char *fate, bool in_history)
{
    sql_run(db, "UPDATE messages " FINISH "WHERE turn_id = ?3 AND state = 'taken'",
            SQL(TEXT(fate), INT(in_history), INT(turn_id)));
}

int64_t messages_drop_waiting(Db *db, int64_t chat_id, int64_t before_id, const char *fate,
                              bool in_history)
{
    return sql_run(db,
                   "UPDATE messages " FINISH "WHERE id IN (SELECT id FROM " OPEN
                   " AND (state IN ('new', 'queued') OR (state = 'running' AND kind = 'voice')) "
                   "AND chat_id = ?3 AND id < ?4)",
                   SQL(TEXT(fate), INT(in_history), INT(chat_id), INT(before_id)));
}

void message_set_text(Db *db, int64_t id, const char *text)
{
    sql_run(db, "UPDATE messages SET text = ? WHERE id = ? AND kind <> 'deleted'",
            SQL(TEXT(text), INT(id)));
}

int64_t message_add_own(Db *db, int64_t chat_id, const OwnMessage *own, int64_t now)
{
    bool is_placed = own->topic || (own->is_scheduled && !own->turn_id);
    g_autofree char *topic =
        is_placed ? g_strdup(own->topic) : topic_in_hand(db, chat_id, own->turn_id);
    /* A reply repeats what it answers, so it disappears when that does. */
    return sql_insert(db,
                      "INSERT INTO messages (chat_id, is_ours, sent_at, stored_at, text, taint, "
                      "turn_id, in_history, is_scheduled, state, topic, is_note, expires_at) "
                      "VALUES (?1, 1, ?2, ?2, ?3, ?4, nullif(?5, 0), ?6, ?7, 'done', ?8, ?9, "
                      "(SELECT max(expires_at) FROM messages WHERE turn_id = ?5))",
                      SQL(INT(chat_id), INT(now), TEXT(own->text), TEXT(own->taint),
                          INT(own->turn_id), INT(own->in_history), INT(own->is_scheduled),
                          TEXT(topic), INT(own->is_note)));
}

void message_set_media(Db *db, int64_t id, MediaState state, const char *file, const char *problem)
{
    sql_run(db,
            "UPDATE messages SET media_state = ?, media_file = ?, media_problem = ? WHERE id = ? "
            "AND (kind <> 'deleted' OR ?1 IS NULL)",
            SQL(TEXT(media_states[state]), TEXT(file), TEXT(problem), INT(id)));
}

GPtrArray *messages_wanting_media(Db *db)
{
    return sql_all(db, &message_record, "SELECT * FROM messages WHERE media_state = 'wanted'",
                   NULL);
}

GPtrArray *messages_with_media_before(Db *db, int64_t stored_before)
{
    return sql_all(db, &message_record,
                   "SELECT * FROM messages WHERE media_state = 'saved' AND stored_at < ? "
                   "ORDER BY stored_at, id",
                   SQL(INT(stored_before)));
}

int64_t messages_count_own_words(Db *db, int64_t chat_id, int64_t since)
{
    /* Ids rise with time, so it walks back only as far as the first older message. */
    return sql_int(
        db,
        "SELECT count(*) FROM messages WHERE chat_id = ?1 AND is_ours AND turn_id IS NULL "
        "AND NOT is_scheduled AND id > ifnull((SELECT id FROM messages WHERE chat_id = ?1 "
        "AND stored_at < ?2 ORDER BY id DESC LIMIT 1), 0)",
        SQL(INT(chat_id), INT(since)));
}
