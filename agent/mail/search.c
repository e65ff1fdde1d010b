#include "mail/search.h"

#include "base/text.h"
#include "mail/address.h"

#include <string.h>

#define MAX_LISTED 20
/* UIDs rise with time but for mail that was moved in, so this many are sorted by their dates. */
#define MAX_SORTED 500
#define MAX_FOLDERS 40
#define MAX_SENT_CHECKED 100

Matches *matches_new(void)
{
    return g_memdup2(&(Matches){g_ptr_array_new_with_free_func((GDestroyNotify)mail_free)},
                     sizeof(Matches));
}

void matches_free(Matches *list)
{
    g_ptr_array_unref(list->mails);
    g_free(list);
}

static int newest_first(const ImapMail *one, const ImapMail *other)
{
    if (one->received_at != other->received_at)
        return one->received_at < other->received_at ? 1 : -1;
    return (one->uid < other->uid) - (one->uid > other->uid);
}

static int compare_facts(const void *one, const void *other)
{
    return newest_first(*(ImapMail *const *)one, *(ImapMail *const *)other);
}

static int compare_mails(const void *one, const void *other)
{
    return newest_first((*(Mail *const *)one)->facts, (*(Mail *const *)other)->facts);
}

static GPtrArray *fetch_last(Imap *imap, const GArray *uids, guint most, FetchDepth depth,
                             GError **error)
{
    guint count = MIN(uids->len, most);
    const uint32_t *first = count ? &g_array_index(uids, uint32_t, uids->len - count) : NULL;
    return imap_fetch(imap, first, count, depth, error);
}

/* The starts of the newest mails within the query's dates; adds the count of all to *total. */
static GPtrArray *fetch_newest(Imap *imap, const GArray *uids, const MailQuery *query, guint *total,
                               GError **error)
{
    g_autoptr(GPtrArray) dated = fetch_last(imap, uids, MAX_SORTED, FETCH_FACTS, error);
    if (!dated)
        return NULL;
    g_ptr_array_sort(dated, compare_facts);
    uint32_t newest[MAX_LISTED];
    guint count = 0;
    ARRAY_EACH (const ImapMail, mail, dated)
        if (mail->received_at >= query->since && mail->received_at < query->before &&
            count++ < MAX_LISTED)
            newest[count - 1] = mail->uid;
    *total += count + uids->len - MIN(uids->len, MAX_SORTED);
    return imap_fetch(imap, newest, MIN(count, MAX_LISTED), FETCH_START, error);
}

/* Gmail shows a mail of the inbox in All Mail too. */
static bool is_listed(const Matches *list, const Mail *mail)
{
    for (guint i = 0; mail->place->message_id && i < list->mails->len; i++) {
        const Mail *other = list->mails->pdata[i];
        if (text_is(other->place->message_id, mail->place->message_id) &&
            other->facts->size == mail->facts->size &&
            !text_is(other->place->folder, mail->place->folder))
            return true;
    }
    return false;
}

bool matches_add_folder(Matches *list, Mailbox *mailbox, const char *folder, const MailQuery *query,
                        GError **error)
{
    ImapPosition next = {0};
    g_autoptr(GArray) uids = imap_select(mailbox->imap, folder, false, &next, error)
                                 ? imap_search(mailbox->imap, query->key, query->is_ascii, error)
                                 : NULL;
    if (!uids)
        return false;
    g_autoptr(GPtrArray) newest = fetch_newest(mailbox->imap, uids, query, &list->total, error);
    if (!newest)
        return false;
    g_autoptr(Transaction) transaction = db_begin_lazy(mailbox->db);
    while (newest->len > 0) {
        g_autoptr(Mail) mail = mail_new(folder, next.validity, g_ptr_array_steal_index(newest, 0));
        if (is_listed(list, mail))
            continue;
        mail->place->id = mail_place_id(mailbox->db, mail->place);
        g_ptr_array_add(list->mails, g_steal_pointer(&mail));
    }
    g_ptr_array_sort(list->mails, compare_mails);
    g_ptr_array_set_size(list->mails, (int)MIN(list->mails->len, MAX_LISTED));
    return db_commit(transaction, error);
}

static bool is_searched(const Mailbox *mailbox, const char *folder)
{
    const char *all = mailbox_folder(mailbox, FOLDER_ALL);
    if (all)
        return text_is(folder, all) || text_is(folder, mailbox_folder(mailbox, FOLDER_INBOX));
    return !text_is(folder, mailbox_folder(mailbox, FOLDER_TRASH)) &&
           !text_is(folder, mailbox_folder(mailbox, FOLDER_JUNK)) &&
           !text_is(folder, mailbox_folder(mailbox, FOLDER_DRAFTS));
}

static bool search_everywhere(Matches *list, Mailbox *mailbox, const MailQuery *query,
                              GError **error)
{
    guint searched = 0;
    for (guint i = 0; i < mailbox->folders->len; i++) {
        const char *folder = ((ImapFolder *)mailbox->folders->pdata[i])->name;
        if (!is_searched(mailbox, folder) || ++searched > MAX_FOLDERS)
            continue;
        if (text_is(folder, mailbox_folder(mailbox, FOLDER_ALL)))
            list->total = 0;
        if (!matches_add_folder(list, mailbox, folder, query, error))
            return false;
    }
    list->folders_left_out = searched - MIN(searched, MAX_FOLDERS);
    return true;
}

Matches *mail_search(Mailbox *mailbox, const MailQuery *query, GError **error)
{
    g_autoptr(Matches) list = matches_new();
    bool is_everywhere = query->folder
                             ? text_is(query->folder, "all") || text_is(query->folder, "anywhere")
                             : query->has_words;
    if (is_everywhere)
        return search_everywhere(list, mailbox, query, error) ? g_steal_pointer(&list) : NULL;
    const char *folder =
        mailbox_folder_named(mailbox, query->folder ? query->folder : "inbox", error);
    return folder && matches_add_folder(list, mailbox, folder, query, error)
               ? g_steal_pointer(&list)
               : NULL;
}

bool mail_has_written_to(const Settings *settings, Db *db, const char *address)
{
    g_auto(GStrv) wanted = mail_is_set_up(settings) ? mail_addresses_parse(address, NULL) : NULL;
    if (!wanted || wanted[1])
        return false;
    g_autofree char *own = mail_own_address(settings);
    if (text_is(own, wanted[0]))
        return true;
    g_autoptr(Mailbox) mailbox = mailbox_open(settings, db, NULL);
    const char *sent = mailbox ? mailbox_folder(mailbox, FOLDER_SENT) : NULL;
    if (!sent || !imap_select(mailbox->imap, sent, false, NULL, NULL))
        return false;
    g_autoptr(MailQuery) query =
        mail_query_new(mailimap_search_key_new_or(mailimap_search_key_new_to(strdup(wanted[0])),
                                                  mailimap_search_key_new_cc(strdup(wanted[0]))));
    g_autoptr(GArray) uids = imap_search(mailbox->imap, query->key, true, NULL);
    g_autoptr(GPtrArray) mails =
        uids ? fetch_last(mailbox->imap, uids, MAX_SENT_CHECKED, FETCH_START, NULL) : NULL;
    /* The server also matches a part of an address, or a name. */
    for (guint i = 0; mails && i < mails->len; i++) {
        g_autoptr(Letter) letter = letter_parse(((ImapMail *)mails->pdata[i])->bytes);
        if (settings_lists(letter->recipients, wanted[0]))
            return true;
    }
    return false;
}

char *mail_briefing_line(const Settings *settings, Db *db)
{
    if (!mail_is_set_up(settings))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(MailQuery) query = mail_query_parse(NULL, true, NULL, NULL, 0, NULL);
    g_autoptr(Mailbox) mailbox = mailbox_open(settings, db, &error);
    g_autoptr(GArray) uids =
        mailbox && imap_select(mailbox->imap, mailbox_folder(mailbox, FOLDER_INBOX), false, NULL,
                               &error)
            ? imap_search(mailbox->imap, query->key, true, &error)
            : NULL;
    if (!uids)
        return g_strconcat("Your mail could not be checked: ", error->message, NULL);
    return uids->len ? g_strdup_printf("%u unread mail%s.", uids->len, uids->len == 1 ? "" : "s")
                     : g_strdup("No unread mail.");
}
