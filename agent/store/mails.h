/* Where mails are, how they were filed, and which are on their way. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t id;
    char *folder;
    int64_t validity, uid;
    char *message_id;
} MailPlace;

void mail_place_free(MailPlace *place);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MailPlace, mail_place_free)

/* The id of the mail in that place, which is new unless it has been seen there before. */
int64_t mail_place_id(Db *db, const MailPlace *place);
MailPlace *mail_place_get(Db *db, int64_t id);
void mail_place_save(Db *db, const MailPlace *place);

typedef struct {
    int64_t id, turn_id, mail_id;
    char *action, *origin, *destination;
    bool is_undone;
} MailFiling;

void mail_filing_free(MailFiling *filing);
void mail_filing_add(Db *db, const MailFiling *filing);
void mail_filing_set_undone(Db *db, int64_t id, bool is_undone);
/* Those that stand, newest first, or those that were undone, oldest first. */
GPtrArray *mail_filings_of_turn(Db *db, int64_t turn_id, bool are_undone);

typedef struct {
    char *message_id, *copy;
} MailSend;

void mail_send_free(MailSend *send);

void mail_send_begin(Db *db, const char *message_id, int64_t turn_id, const char *recipients);
void mail_send_keep_copy(Db *db, const char *message_id, const char *copy);
void mail_send_forget(Db *db, const char *message_id);
/* Whether the turn began a mail to them of which nobody knows the outcome. */
bool mail_send_is_in_doubt(Db *db, int64_t turn_id, const char *recipients);
/* Those that have left, and are not in the Sent folder yet. */
GPtrArray *mail_sends_uncopied(Db *db);
