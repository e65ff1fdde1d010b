/* Archiving, flagging and the like, and taking them back. */
#pragma once

#include "mail/mailbox.h"
#include "store/checkpoints.h"

typedef struct {
    const char *name;        /* As file_mail takes it. */
    const char *verb, *done; /* For the owner: "archive" and "Archived". */
    bool moves;
    FolderRole destination;
    ImapFlag flag;
    bool sets_flag;
    bool takes_folder;  /* In place of the destination. */
    const char *folder; /* Which, as typed: set in a copy of the action. */
} MailAction;

/* The error lists the actions. */
const MailAction *mail_action_named(const char *name, GError **error);

/* Files a mail that was just found in order to change it. *has_changed stays false when it was
 * so already. Commits first, so call it outside any transaction. */
bool mail_file(Mailbox *mailbox, int64_t turn_id, Mail *mail, const MailAction *action,
               bool *has_changed, GError **error);

/* As Tool.undo. */
bool mail_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                    GString *report);
