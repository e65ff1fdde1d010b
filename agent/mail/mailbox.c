#include "mail/mailbox.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"

#include <string.h>

#define INBOX "INBOX"

/* Not every server marks its folders, so each role also has its usual names. */
static const struct {
    const char *mark, *names;
} roles[] = {
    [FOLDER_INBOX] = {"Inbox", "inbox"},
    [FOLDER_SENT] = {"Sent", "sent( (messages|items|mail))?"},
    [FOLDER_ARCHIVE] = {"Archive", "archives?"},
    [FOLDER_TRASH] = {"Trash", "trash|bin|deleted( (messages|items))?"},
    [FOLDER_JUNK] = {"Junk", "spam|bulk|junk( e-?mail)?"},
    [FOLDER_DRAFTS] = {"Drafts", "drafts?"},
    [FOLDER_ALL] = {"All", "(?!)"},
};

bool mail_is_set_up(const Settings *settings)
{
    return settings->imap_url != NULL;
}

static bool is_usual_name(const char *name, FolderRole role)
{
    g_autofree char *pattern = g_strdup_printf("^(inbox[./])?(%s)$", roles[role].names);
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

const char *mailbox_folder(const Mailbox *mailbox, FolderRole role)
{
    if (role == FOLDER_INBOX)
        return INBOX;
    const char *by_name = NULL;
    ARRAY_EACH (const ImapFolder, folder, mailbox->folders) {
        if (settings_lists(folder->marks, roles[role].mark))
            return folder->name;
        if (!by_name && is_usual_name(folder->name, role))
            by_name = folder->name;
    }
    return !by_name && role == FOLDER_ARCHIVE ? mailbox_folder(mailbox, FOLDER_ALL) : by_name;
}

const char *mailbox_ensure_folder(Mailbox *mailbox, FolderRole role, GError **error)
{
    const char *known = mailbox_folder(mailbox, role);
    if (known)
        return known;
    /* Some servers keep all folders under the inbox. */
    g_autofree char *nested = g_strconcat(INBOX ".", roles[role].mark, NULL);
    bool is_made = imap_create(mailbox->imap, roles[role].mark, NULL);
    if (!is_made && !imap_create(mailbox->imap, nested, error))
        return NULL;
    ImapFolder folder = {g_strdup(is_made ? roles[role].mark : nested), g_new0(char *, 1)};
    g_ptr_array_add(mailbox->folders, g_memdup2(&folder, sizeof folder));
    return folder.name;
}

char *mailbox_folder_label(const char *name)
{
    char *label = g_convert(name, -1, "UTF-8", "UTF-7-IMAP", NULL, NULL, NULL);
    return label ? label : g_strdup(name);
}

const char *mailbox_folder_named(const Mailbox *mailbox, const char *typed, GError **error)
{
    for (FolderRole role = 0; role < G_N_ELEMENTS(roles); role++)
        if (is_usual_name(typed, role) && mailbox_folder(mailbox, role))
            return mailbox_folder(mailbox, role);
    g_autofree char *wanted = text_fold(typed);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < mailbox->folders->len; i++) {
        const ImapFolder *folder = mailbox->folders->pdata[i];
        g_autofree char *label = mailbox_folder_label(folder->name);
        g_autofree char *folded = text_fold(label);
        if (text_is(folded, wanted))
            return folder->name;
        text_append_item(labels, ", ", label);
    }
    fail(error, "there is no such folder; there are %s", labels->str);
    return NULL;
}

Mail *mail_new(const char *folder, uint32_t validity, ImapMail *facts)
{
    Letter *letter = letter_parse(facts->bytes);
    MailPlace place = {0, g_strdup(folder), validity, facts->uid, g_strdup(letter->message_id)};
    return g_memdup2(&(Mail){g_memdup2(&place, sizeof place), facts, letter}, sizeof(Mail));
}

void mail_free(Mail *mail)
{
    mail_place_free(mail->place);
    imap_mail_free(mail->facts);
    letter_free(mail->letter);
    g_free(mail);
}

static GArray *uids_with_message_id(Mailbox *mailbox, const char *message_id, GError **error)
{
    char *whole = g_strconcat("<", message_id, ">", NULL);
    g_autoptr(MailQuery) query =
        mail_query_new(mailimap_search_key_new_header(strdup("Message-ID"), whole));
    return imap_search(mailbox->imap, query->key, true, error);
}

static bool copy_to_sent(Mailbox *mailbox, const MailSend *send, GError **error)
{
    const char *sent = mailbox_ensure_folder(mailbox, FOLDER_SENT, error);
    g_autoptr(GArray) copies = sent && imap_select(mailbox->imap, sent, false, NULL, error)
                                   ? uids_with_message_id(mailbox, send->message_id, error)
                                   : NULL;
    return copies && (copies->len > 0 || imap_append(mailbox->imap, sent, send->copy, error));
}

/* The lock keeps two turns from both adding the same copy. */
static void file_sent_copies(Mailbox *mailbox)
{
    g_autoptr(GPtrArray) sends = mail_sends_uncopied(mailbox->db);
    g_auto(Fd) lock = sends->len > 0 ? lock_in_state(mailbox->settings, "mail.lock", 0, NULL) : -1;
    for (guint i = 0; lock >= 0 && i < sends->len; i++) {
        const MailSend *send = sends->pdata[i];
        g_autoptr(GError) error = NULL;
        if (copy_to_sent(mailbox, send, &error))
            mail_send_forget(mailbox->db, send->message_id);
        else if (error)
            log_warn("  a sent mail is not in the Sent folder yet: %s", error->message);
    }
}

static int compare_inbox_first(const void *one, const void *other)
{
    const ImapFolder *first = *(ImapFolder *const *)one, *second = *(ImapFolder *const *)other;
    return text_is(second->name, INBOX) - text_is(first->name, INBOX);
}

Mailbox *mailbox_open(const Settings *settings, Db *db, GError **error)
{
    g_autoptr(Imap) imap = imap_open(settings, db, error);
    GPtrArray *folders = imap ? imap_folders(imap, error) : NULL;
    if (!folders)
        return NULL;
    g_ptr_array_sort(folders, compare_inbox_first);
    Mailbox *mailbox =
        g_memdup2(&(Mailbox){settings, db, g_steal_pointer(&imap), folders}, sizeof(Mailbox));
    file_sent_copies(mailbox);
    return mailbox;
}

void mailbox_close(Mailbox *mailbox)
{
    imap_close(mailbox->imap);
    g_ptr_array_unref(mailbox->folders);
    g_free(mailbox);
}

bool mail_id_parse(const char *text, int64_t *id, guint *attachment, GError **error)
{
    g_auto(GStrv) groups = g_regex_split_simple(
        "^\\s*(?:id=)?m?([0-9]{1,15})(?:/([0-9]{1,4}))?\\s*$", text, G_REGEX_CASELESS, 0);
    guint count = g_strv_length(groups);
    if (count < 3 || (count > 3 && !attachment))
        return fail(error, "expected a mail's id from search_mail, such as m12");
    *id = g_ascii_strtoll(groups[1], NULL, 10);
    if (attachment)
        *attachment = (guint)g_ascii_strtoull(groups[2], NULL, 10);
    return true;
}

/* Sets *found if the mail is in the folder: under its UID there, or else by its Message-ID. */
static bool look_in(Mailbox *mailbox, const MailPlace *place, const char *folder, bool by_uid,
                    bool will_change, Mail **found, GError **error)
{
    ImapPosition next = {0};
    if (!imap_select(mailbox->imap, folder, will_change, &next, error))
        return false;
    if (by_uid ? next.validity != place->validity || !place->uid : !place->message_id)
        return true;
    g_autoptr(MailQuery) query =
        mail_query_new(mailimap_search_key_new_uid(mailimap_set_new_single((uint32_t)place->uid)));
    g_autoptr(GArray) uids = by_uid ? imap_search(mailbox->imap, query->key, true, error)
                                    : uids_with_message_id(mailbox, place->message_id, error);
    g_autoptr(GPtrArray) mails = uids ? imap_fetch(mailbox->imap, (uint32_t *)uids->data,
                                                   MIN(uids->len, 1), FETCH_START, error)
                                      : NULL;
    if (mails && mails->len > 0)
        *found = mail_new(folder, next.validity, g_ptr_array_steal_index(mails, 0));
    return mails != NULL;
}

Mail *mailbox_find(Mailbox *mailbox, int64_t id, bool will_change, GError **error)
{
    g_autoptr(MailPlace) place = mail_place_get(mailbox->db, id);
    Mail *mail = NULL;
    /* Its folder may be gone too; a failed connection shows again below. */
    if (place)
        look_in(mailbox, place, place->folder, true, will_change, &mail, NULL);
    bool has_moved = !mail;
    for (guint i = 0; place && !mail && i < mailbox->folders->len; i++) {
        const ImapFolder *folder = mailbox->folders->pdata[i];
        if (!look_in(mailbox, place, folder->name, false, will_change, &mail, error))
            return NULL;
    }
    if (!mail) {
        fail_as(error, ERROR_USAGE, "there is no mail " MAIL_ID_FORMAT "%s", id,
                place ? " any more" : "; search_mail gives the ids");
        return NULL;
    }
    mail->place->id = id;
    if (has_moved)
        mail_place_save(mailbox->db, mail->place);
    return mail;
}

bool mailbox_load(Mailbox *mailbox, Mail *mail, GError **error)
{
    FetchDepth depth = mail->facts->size > MAIL_MAX_BYTES ? FETCH_MUCH : FETCH_WHOLE;
    g_autoptr(GPtrArray) mails = imap_fetch(mailbox->imap, &mail->facts->uid, 1, depth, error);
    if (!mails)
        return false;
    if (mails->len == 0)
        return fail(error, "the mail has just been removed");
    imap_mail_free(mail->facts);
    mail->facts = g_ptr_array_steal_index(mails, 0);
    letter_free(mail->letter);
    mail->letter = letter_parse(mail->facts->bytes);
    return true;
}

LetterPart *mail_attachment(const Mail *mail, guint number, GError **error)
{
    const GPtrArray *attachments = mail->letter->attachments;
    if (mail->facts->size > MAIL_MAX_BYTES)
        fail(error, "the mail has %u MiB, and attachments are opened only up to %d MiB",
             mail->facts->size >> 20, MAIL_MAX_BYTES >> 20);
    else if (number < 1 || number > attachments->len)
        fail(error, "the mail has %u attachment%s", attachments->len,
             attachments->len == 1 ? "" : "s");
    else
        return attachments->pdata[number - 1];
    return NULL;
}
