/* Looking through the mailbox. Each function waits for the server. */
#pragma once

#include "mail/mailbox.h"

typedef struct {
    GPtrArray *mails; /* Of Mail, with ids: the newest twenty, newest first. */
    guint total;
    guint folders_left_out; /* When there are too many to search. */
} Matches;

Matches *matches_new(void);
void matches_free(Matches *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matches, matches_free)

/* Adds the matches in one folder. */
bool matches_add_folder(Matches *list, Mailbox *mailbox, const char *folder, const MailQuery *query,
                        GError **error);

/* A listing covers the inbox. A search for words covers all but trash, junk and drafts. */
Matches *mail_search(Mailbox *mailbox, const MailQuery *query, GError **error);

/* Whether the Sent folder has a mail to exactly this address. False when it cannot be asked. */
bool mail_has_written_to(const Settings *settings, Db *db, const char *address);

/* "3 unread mails.", or why they could not be counted, as plain text. NULL without an account. */
char *mail_briefing_line(const Settings *settings, Db *db);
