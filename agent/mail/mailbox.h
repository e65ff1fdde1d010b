/* The owner's account on the IMAP server: its folders, and its mails by the ids that results show.
 */
#pragma once

#include "mail/letter.h"
#include "mail/query.h"
#include "store/mails.h"

#define MAIL_ID_FORMAT "m%" G_GINT64_FORMAT
#define MAIL_MAX_BYTES (36 << 20) /* What providers' limit of 25 MB comes to, once encoded. */

typedef enum {
    FOLDER_INBOX,
    FOLDER_SENT,
    FOLDER_ARCHIVE,
    FOLDER_TRASH,
    FOLDER_JUNK,
    FOLDER_DRAFTS,
    FOLDER_ALL, /* Gmail's view of everything but trash and junk. */
} FolderRole;

typedef struct {
    const Settings *settings;
    Db *db;
    Imap *imap;
    GPtrArray *folders; /* Of ImapFolder, the inbox first. */
} Mailbox;

bool mail_is_set_up(const Settings *settings);

/* Logs in, and puts in Sent any sent mail that is not there yet. Call it outside any transaction.
 */
Mailbox *mailbox_open(const Settings *settings, Db *db, GError **error);
void mailbox_close(Mailbox *mailbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mailbox, mailbox_close)

/* The name of the folder with that role, or NULL. Names last as long as the mailbox. */
const char *mailbox_folder(const Mailbox *mailbox, FolderRole role);
/* The same, making it if need be. */
const char *mailbox_ensure_folder(Mailbox *mailbox, FolderRole role, GError **error);
/* By a role's usual name or its own, in any case. The error lists the folders. */
const char *mailbox_folder_named(const Mailbox *mailbox, const char *typed, GError **error);
char *mailbox_folder_label(const char *name);

typedef struct {
    MailPlace *place;
    ImapMail *facts;
    Letter *letter; /* From the mail's start, until mailbox_load(). */
} Mail;

/* Takes the facts. The place has no id yet. */
Mail *mail_new(const char *folder, uint32_t validity, ImapMail *facts);
void mail_free(Mail *mail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mail, mail_free)

/* Reads "m12", or "m12/2" for an attachment when attachment is not NULL; that is 0 without one. */
bool mail_id_parse(const char *text, int64_t *id, guint *attachment, GError **error);

/* Finds a mail, even if it has moved, and leaves its folder open. ERROR_USAGE when it is gone. */
Mail *mailbox_find(Mailbox *mailbox, int64_t id, bool will_change, GError **error);
/* Loads the rest of the mail just found, or only a megabyte if it is over MAIL_MAX_BYTES. */
bool mailbox_load(Mailbox *mailbox, Mail *mail, GError **error);
/* An attachment, counted from 1, of a mail that is loaded. Borrowed. */
LetterPart *mail_attachment(const Mail *mail, guint number, GError **error);
