#include "mail/watch.h"

#include "base/clock.h"

#include <string.h>

const char *mail_watch_query(const char *watch)
{
    size_t length = strlen(MAIL_WATCH_PREFIX);
    return watch && g_ascii_strncasecmp(watch, MAIL_WATCH_PREFIX, length) == 0
               ? watch + length + strspn(watch + length, " ")
               : NULL;
}

/* A mark is "VALIDITY NEXT_UID TIME". */
static void read_mark(const char *mark, ImapPosition *next, int64_t *looked_at)
{
    char *rest = NULL;
    next->validity = (uint32_t)g_ascii_strtoull(mark, &rest, 10);
    next->uid = (uint32_t)g_ascii_strtoull(rest, &rest, 10);
    *looked_at = g_ascii_strtoll(rest, NULL, 10);
}

Matches *mail_watch_look(const Settings *settings, Db *db, const char *text, GTimeZone *zone,
                         int64_t since, char **mark, GError **error)
{
    int64_t now = clock_now(), looked_at = since;
    g_autoptr(MailQuery) query = mail_query_parse(text, false, NULL, zone, now, error);
    g_autoptr(Mailbox) mailbox = query ? mailbox_open(settings, db, error) : NULL;
    const char *folder =
        mailbox ? mailbox_folder_named(mailbox, query->folder ? query->folder : "inbox", error)
                : NULL;
    ImapPosition first = {0}, next = {0};
    if (!folder || !imap_select(mailbox->imap, folder, false, &next, error))
        return NULL;
    if (*mark)
        read_mark(*mark, &first, &looked_at);
    /* A folder that was rebuilt has new UIDs, so only the dates tell what is new in it. */
    bool has_uids = first.validity == next.validity;
    first.uid = has_uids ? first.uid : 1;
    /* An old mail that is moved back gets a new UID, and is no news. Servers keep whole seconds. */
    mail_query_set_since(query, (has_uids ? since : looked_at) / SECOND_MS * SECOND_MS);

    g_autoptr(Matches) list = matches_new();
    if (first.uid < next.uid) {
        mail_query_add(
            query, mailimap_search_key_new_uid(mailimap_set_new_interval(first.uid, next.uid - 1)));
        if (!matches_add_folder(list, mailbox, folder, query, error))
            return NULL;
    }
    g_free(*mark);
    *mark = g_strdup_printf("%u %u %" G_GINT64_FORMAT, next.validity, next.uid, now);
    return g_steal_pointer(&list);
}
