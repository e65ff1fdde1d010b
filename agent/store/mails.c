#include "store/mails.h"

#include "store/sql.h"

SQL_RECORD(MailPlace, mail_place, FIELD(MailPlace, id), FIELD(MailPlace, folder),
           FIELD(MailPlace, validity), FIELD(MailPlace, uid), FIELD(MailPlace, message_id));
SQL_RECORD(MailFiling, mail_filing, FIELD(MailFiling, id), FIELD(MailFiling, turn_id),
           FIELD(MailFiling, mail_id), FIELD(MailFiling, action), FIELD(MailFiling, origin),
           FIELD(MailFiling, destination), FIELD(MailFiling, is_undone));
SQL_RECORD(MailSend, mail_send, FIELD(MailSend, message_id), FIELD(MailSend, copy));

int64_t mail_place_id(Db *db, const MailPlace *place)
{
    const SqlValue *where = SQL(TEXT(place->folder), INT(place->validity), INT(place->uid));
    int64_t id =
        sql_int(db, "SELECT id FROM mails WHERE folder = ? AND validity = ? AND uid = ?", where);
    if (id)
        return id;
    return sql_insert(
        db, "INSERT INTO mails (folder, validity, uid, message_id) VALUES (?, ?, ?, ?)",
        SQL(TEXT(place->folder), INT(place->validity), INT(place->uid), TEXT(place->message_id)));
}

MailPlace *mail_place_get(Db *db, int64_t id)
{
    return sql_one(db, &mail_place_record, "SELECT * FROM mails WHERE id = ?", SQL(INT(id)));
}

/* Where another id has the place already, this one is found by its Message-ID each time. */
void mail_place_save(Db *db, const MailPlace *place)
{
    sql_run(db,
            "UPDATE OR IGNORE mails SET folder = ?, validity = ?, uid = nullif(?, 0) WHERE id = ?",
            SQL(TEXT(place->folder), INT(place->validity), INT(place->uid), INT(place->id)));
}

void mail_filing_add(Db *db, const MailFiling *filing)
{
    sql_run(db, "INSERT INTO mail_filings VALUES (NULL, ?, ?, ?, ?, ?, 0)",
            SQL(INT(filing->turn_id), INT(filing->mail_id), TEXT(filing->action),
                TEXT(filing->origin), TEXT(filing->destination)));
}

void mail_filing_set_undone(Db *db, int64_t id, bool is_undone)
{
    sql_run(db, "UPDATE mail_filings SET is_undone = ? WHERE id = ?", SQL(INT(is_undone), INT(id)));
}

GPtrArray *mail_filings_of_turn(Db *db, int64_t turn_id, bool are_undone)
{
    return sql_all(db, &mail_filing_record,
                   "SELECT * FROM mail_filings WHERE turn_id = ?1 AND is_undone = ?2 "
                   "ORDER BY iif(?2, id, -id)",
                   SQL(INT(turn_id), INT(are_undone)));
}

void mail_send_begin(Db *db, const char *message_id, int64_t turn_id, const char *recipients)
{
    sql_run(db, "INSERT INTO mail_sends VALUES (?, ?, ?, NULL)",
            SQL(TEXT(message_id), INT(turn_id), TEXT(recipients)));
}

void mail_send_keep_copy(Db *db, const char *message_id, const char *copy)
{
    sql_run(db, "UPDATE mail_sends SET copy = ? WHERE message_id = ?",
            SQL(TEXT(copy), TEXT(message_id)));
}

void mail_send_forget(Db *db, const char *message_id)
{
    sql_run(db, "DELETE FROM mail_sends WHERE message_id = ?", SQL(TEXT(message_id)));
}

bool mail_send_is_in_doubt(Db *db, int64_t turn_id, const char *recipients)
{
    return sql_int(db,
                   "SELECT 1 FROM mail_sends WHERE turn_id = ? AND recipients = ? AND copy IS NULL",
                   SQL(INT(turn_id), TEXT(recipients)));
}

GPtrArray *mail_sends_uncopied(Db *db)
{
    return sql_all(db, &mail_send_record, "SELECT * FROM mail_sends WHERE copy NOT NULL", NULL);
}
