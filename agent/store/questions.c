#include "store/questions.h"

#include "base/text.h"
#include "store/sql.h"

/* An open question has NULL, which reads as the last of these. */
static const char *const answers[] = {"yes", "no", "always", "later", "open", NULL};

SQL_RECORD(Question, question, FIELD(Question, id), FIELD(Question, chat_id),
           FIELD(Question, turn_id), FIELD(Question, kind), FIELD(Question, subject_id),
           FIELD(Question, token), FIELD(Question, text), FIELD(Question, choices),
           FIELD(Question, asked_at), FIELD(Question, delivered_at), FIELD(Question, expires_at),
           ENUM_FIELD(Question, answer, answers), FIELD(Question, code),
           FIELD(Question, held_choice), FIELD(Question, answered_at));

int64_t question_add(Db *db, const Question *question)
{
    g_autoptr(Question) open = question_open_in(db, question->chat_id);
    if (open && (text_is(open->kind, "memory") || text_is(open->kind, "offer")))
        question_move(db, open->id, QUESTION_LATER);
    g_autofree char *token = text_random_hex(8);
    return sql_insert(db,
                      "INSERT INTO questions (chat_id, turn_id, kind, subject_id, token, text, "
                      "choices, asked_at, code) VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)",
                      SQL(INT(question->chat_id), INT(question->turn_id), TEXT(question->kind),
                          INT(question->subject_id), TEXT(token), TEXT(question->text),
                          TEXT(question->choices), INT(question->asked_at), TEXT(question->code)));
}

Question *question_get(Db *db, int64_t id)
{
    return sql_one(db, &question_record, "SELECT * FROM questions WHERE id = ?", SQL(INT(id)));
}

Question *question_open_in(Db *db, int64_t chat_id)
{
    return sql_one(db, &question_record,
                   "SELECT * FROM questions WHERE chat_id = ? AND answer IS NULL",
                   SQL(INT(chat_id)));
}

GPtrArray *questions_open(Db *db)
{
    return sql_all(db, &question_record,
                   "SELECT * FROM questions INDEXED BY questions_open WHERE answer IS NULL", NULL);
}

GPtrArray *questions_unanswered(Db *db)
{
    return sql_all(db, &question_record,
                   "SELECT * FROM questions INDEXED BY questions_open "
                   "WHERE answer IS NULL AND held_choice IS NULL ORDER BY id",
                   NULL);
}

void question_mark_delivered(Db *db, int64_t id, int64_t delivered_at, int64_t now)
{
    sql_run(
        db,
        "UPDATE questions SET delivered_at = ?, expires_at = ifnull(expires_at, ?) WHERE id = ?",
        SQL(INT(delivered_at), INT(now + QUESTION_LIFETIME_MS), INT(id)));
}

void question_mark_unseen(Db *db, int64_t id)
{
    sql_run(db, "UPDATE questions SET delivered_at = NULL WHERE id = ?", SQL(INT(id)));
}

bool question_is_buried(Db *db, const Question *question)
{
    return sql_int(db,
                   "SELECT 1 FROM outbox WHERE id > (SELECT max(id) FROM outbox "
                   "WHERE question_id = ?2) AND chat_id = ?1 AND state IN ('sending', 'sent')",
                   SQL(INT(question->chat_id), INT(question->id)));
}

int64_t question_count_wrong_code(Db *db, int64_t id)
{
    sql_run(db, "UPDATE questions SET wrong_codes = wrong_codes + 1 WHERE id = ?", SQL(INT(id)));
    return sql_int(db, "SELECT wrong_codes FROM questions WHERE id = ?", SQL(INT(id)));
}

void questions_hide_codes(Db *db, int64_t chat_id, int64_t message_id)
{
    g_auto(GStrv) codes = sql_texts(
        db,
        "SELECT code FROM questions WHERE chat_id = ? AND code NOT NULL ORDER BY id DESC LIMIT 9",
        SQL(INT(chat_id)));
    for (char **code = codes; *code; code++) {
        sql_run(db,
                "UPDATE messages SET text = replace(text, ?2, '····') WHERE id = ?1 "
                "AND (text LIKE '%onfirm%' || ?2 || '%' OR trim(text) = ?2)",
                SQL(INT(message_id), TEXT(*code)));
        sql_run(db,
                "UPDATE messages SET quoted = replace(quoted, ?2, '····') WHERE id = ?1 "
                "AND quoted LIKE '%onfirm%' || ?2 || '%'",
                SQL(INT(message_id), TEXT(*code)));
    }
}

QuestionState question_state_after(const char *choice)
{
    for (QuestionState state = 0; state < QUESTION_OPEN; state++)
        if (text_is(answers[state], choice))
            return state;
    return QUESTION_NO;
}

bool question_move(Db *db, int64_t id, QuestionState answer)
{
    /* The text may hold a secret, and the call's record says what was asked. */
    return sql_run(db, "UPDATE questions SET answer = ?, text = '' WHERE id = ? AND answer IS NULL",
                   SQL(TEXT(answers[answer]), INT(id)));
}

bool question_hold_answer(Db *db, int64_t id, const char *choice, int64_t now)
{
    return sql_run(db,
                   "UPDATE questions SET held_choice = ?, answered_at = ? "
                   "WHERE id = ? AND answer IS NULL AND held_choice IS NULL",
                   SQL(TEXT(choice), INT(now), INT(id)));
}

void question_record_answer(Db *db, int64_t id, const char *place, int64_t at)
{
    sql_run(db, "UPDATE questions SET answered_in = ?, answered_at = ? WHERE id = ?",
            SQL(TEXT(place), INT(at), INT(id)));
}
