#include "mail/filing.h"

#include "base/pattern.h"
#include "base/text.h"
#include "mail/show.h"

static const MailAction actions[] = {
    {"archive", "archive", "Archived", true, FOLDER_ARCHIVE},
    {"trash", "trash", "Trashed", true, FOLDER_TRASH},
    {"junk", "move to junk", "Moved to junk", true, FOLDER_JUNK},
    {"inbox", "move to the inbox", "Moved to the inbox", true, FOLDER_INBOX},
    {"move", "move", "Moved", true, .takes_folder = true},
    {"flag", "flag", "Flagged", .flag = IMAP_FLAGGED, .sets_flag = true},
    {"unflag", "unflag", "Unflagged", .flag = IMAP_FLAGGED},
    {"read", "mark as read", "Marked as read", .flag = IMAP_SEEN, .sets_flag = true},
    {"unread", "mark as unread", "Marked as unread", .flag = IMAP_SEEN},
};

const MailAction *mail_action_named(const char *name, GError **error)
{
    g_autofree char *bare =
        pattern_replace("^\\s*(mark[ _-](as[ _-])?)?|\\s+$", G_REGEX_CASELESS, name, "");
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (g_ascii_strcasecmp(bare, actions[i].name) == 0)
            return &actions[i];
        text_append_item(names, ", ", actions[i].name);
    }
    fail(error, "action must be one of %s", names->str);
    return NULL;
}

static bool move(Mailbox *mailbox, Mail *mail, const char *folder, GError **error)
{
    ImapPosition moved = {0};
    if (!imap_move(mailbox->imap, mail->facts->uid, folder, &moved, error))
        return false;
    text_replace(&mail->place->folder, folder);
    mail->place->validity = moved.validity;
    mail->place->uid = moved.uid;
    mail_place_save(mailbox->db, mail->place);
    return true;
}

bool mail_file(Mailbox *mailbox, int64_t turn_id, Mail *mail, const MailAction *action,
               bool *has_changed, GError **error)
{
    const char *folder = action->folder ? mailbox_folder_named(mailbox, action->folder, error)
                         : action->moves
                             ? mailbox_ensure_folder(mailbox, action->destination, error)
                             : NULL;
    if (action->moves && !folder)
        return false;
    bool is_set = action->flag == IMAP_SEEN ? mail->facts->is_read : mail->facts->is_flagged;
    *has_changed = folder ? !text_is(folder, mail->place->folder) : is_set != action->sets_flag;
    if (!*has_changed)
        return true;
    mail_filing_add(mailbox->db, &(MailFiling){0, turn_id, mail->place->id, (char *)action->name,
                                               mail->place->folder, (char *)folder});
    return db_check(mailbox->db, error) &&
           (folder ? move(mailbox, mail, folder, error)
                   : imap_set_flag(mailbox->imap, mail->facts->uid, action->flag, action->sets_flag,
                                   error));
}

/* Undoes a filing that stands, or does one again that was undone. Returns what to report. */
static char *reverse(Mailbox *mailbox, const MailFiling *filing, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Mail) mail = mailbox_find(mailbox, filing->mail_id, true, &problem);
    if (error_is(problem, ERROR_USAGE))
        return g_strdup("Too late: that mail is no longer on the server");
    const MailAction *action = mail_action_named(filing->action, NULL);
    if (!mail) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    g_autofree char *title = mail_show_title(mail);
    if (!action->moves) {
        bool sets_flag = action->sets_flag == filing->is_undone;
        const MailAction *done = actions;
        while (done->moves || done->flag != action->flag || done->sets_flag != sets_flag)
            done++;
        return imap_set_flag(mailbox->imap, mail->facts->uid, action->flag, sets_flag, error)
                   ? g_strdup_printf("%s: %s", done->done, title)
                   : NULL;
    }
    const char *from = filing->is_undone ? filing->origin : filing->destination;
    const char *to = filing->is_undone ? filing->destination : filing->origin;
    if (text_is(mail->place->folder, from) && !move(mailbox, mail, to, error))
        return NULL;
    g_autofree char *label = mailbox_folder_label(mail->place->folder);
    return g_strdup_printf(text_is(mail->place->folder, to) ? "Back in %s: %s"
                                                            : "Left in %s, where you moved it: %s",
                           text_is(label, "INBOX") ? "the inbox" : label, title);
}

bool mail_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                    GString *report)
{
    bool is_redo = direction == RESTORE_REDO;
    g_autoptr(GPtrArray) filings = mail_filings_of_turn(db, turn_id, is_redo);
    g_autoptr(GError) error = NULL;
    g_autoptr(Mailbox) mailbox = filings->len ? mailbox_open(settings, db, &error) : NULL;
    for (guint i = 0; !error && i < filings->len; i++) {
        const MailFiling *filing = filings->pdata[i];
        g_autofree char *outcome = reverse(mailbox, filing, &error);
        if (!outcome)
            break;
        mail_filing_set_undone(db, filing->id, !is_redo);
        text_append_escaped(report, "- %s\n", outcome);
    }
    if (error) {
        text_append_escaped(report, "- Your mail could not be put back: %s\n", error->message);
    }
    return !error;
}
