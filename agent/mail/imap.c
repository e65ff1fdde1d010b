#include "mail/imap.h"

#include "base/clock.h"
#include "base/text.h"
#include "mail/imap_stream.h"
#include "store/health.h"

#include <string.h>

#define START_BYTES 8192
#define MUCH_BYTES (1 << 20)
#define CLIST_EACH(cell, list)                                                                     \
    for (clistiter *cell = (list) ? clist_begin(list) : NULL; cell; cell = cell->next)

typedef struct mailimap_set UidSet;
typedef struct mailimap_fetch_type FetchType;
typedef struct mailimap_flag_list FlagList;
typedef struct mailimap_store_att_flags FlagChange;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UidSet, mailimap_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FetchType, mailimap_fetch_type_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlagList, mailimap_flag_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlagChange, mailimap_store_att_flags_free)

struct Imap {
    Db *db;
    MailServer *server;
    mailimap *session;
};

static bool check(Imap *imap, int code, const char *attempt, GError **error)
{
    if (code == MAILIMAP_NO_ERROR)
        return true;
    const GError *failure = imap->server->failure;
    if (failure) {
        health_record_use(imap->db, HEALTH_IMAP, failure->message);
        return fail_as(error, (ErrorCode)failure->code, "%s", failure->message);
    }
    const char *said = code == MAILIMAP_ERROR_PARSE ? NULL : imap->session->imap_response;
    g_autofree char *line = text_one_line(said ? said : "its answer cannot be read", 300);
    return fail(error, "%s did not %s: %s", imap->server->host, attempt, line);
}

Imap *imap_open(const Settings *settings, Db *db, GError **error)
{
    MailServer *server = mail_server_log_in(settings, db, SERVER_IMAP, error);
    if (!server)
        return NULL;
    g_autoptr(Imap) imap = g_memdup2(&(Imap){db, server}, sizeof(Imap));
    imap->session = imap_stream_attach(server);
    struct mailimap_capability_data *capabilities = NULL;
    if (!check(imap, mailimap_capability(imap->session, &capabilities), "say what it can do",
               error))
        return NULL;
    mailimap_capability_data_free(capabilities);
    return g_steal_pointer(&imap);
}

void imap_close(Imap *imap)
{
    mailimap_free(imap->session);
    mail_server_free(imap->server);
    g_free(imap);
}

static void free_folder(void *data)
{
    ImapFolder *folder = data;
    g_free(folder->name);
    g_strfreev(folder->marks);
    g_free(folder);
}

static void add_folder(GPtrArray *folders, const struct mailimap_mailbox_list *entry)
{
    const struct mailimap_mbx_list_flags *flags = entry->mb_flag;
    if (flags && flags->mbf_type == MAILIMAP_MBX_LIST_FLAGS_SFLAG &&
        flags->mbf_sflag == MAILIMAP_MBX_LIST_SFLAG_NOSELECT)
        return;
    g_autoptr(GStrvBuilder) marks = g_strv_builder_new();
    clist *others = flags ? flags->mbf_oflags : NULL;
    CLIST_EACH (cell, others) {
        const struct mailimap_mbx_list_oflag *flag = cell->data;
        if (flag->of_flag_ext)
            g_strv_builder_add(marks, flag->of_flag_ext);
    }
    ImapFolder folder = {g_utf8_make_valid(entry->mb_name, -1), g_strv_builder_end(marks)};
    g_ptr_array_add(folders, g_memdup2(&folder, sizeof folder));
}

GPtrArray *imap_folders(Imap *imap, GError **error)
{
    clist *entries = NULL;
    if (!check(imap, mailimap_list(imap->session, "", "*", &entries), "list its folders", error))
        return NULL;
    GPtrArray *folders = g_ptr_array_new_with_free_func(free_folder);
    CLIST_EACH (cell, entries)
        add_folder(folders, cell->data);
    mailimap_list_result_free(entries);
    return folders;
}

bool imap_create(Imap *imap, const char *folder, GError **error)
{
    if (!check(imap, mailimap_create(imap->session, folder), "make a folder", error))
        return false;
    /* Many mail programs show only subscribed folders. */
    mailimap_subscribe(imap->session, folder);
    return true;
}

static FlagList *flag_list(ImapFlag flag)
{
    FlagList *list = mailimap_flag_list_new_empty();
    mailimap_flag_list_add(list, mailimap_flag_new((int)flag, NULL, NULL));
    return list;
}

bool imap_append(Imap *imap, const char *folder, const char *mail, GError **error)
{
    g_autoptr(FlagList) flags = flag_list(IMAP_SEEN);
    return check(imap, mailimap_append(imap->session, folder, flags, NULL, mail, strlen(mail)),
                 "take the mail", error);
}

bool imap_select(Imap *imap, const char *folder, bool will_change, ImapPosition *next,
                 GError **error)
{
    int code = (will_change ? mailimap_select : mailimap_examine)(imap->session, folder);
    if (!check(imap, code, "open a folder", error))
        return false;
    const struct mailimap_selection_info *info = imap->session->imap_selection_info;
    if (next)
        *next = (ImapPosition){info->sel_uidvalidity, info->sel_uidnext};
    return true;
}

static int compare_uids(const void *one, const void *other)
{
    uint32_t first = *(const uint32_t *)one, second = *(const uint32_t *)other;
    return (first > second) - (first < second);
}

GArray *imap_search(Imap *imap, ImapKey *key, bool is_ascii, GError **error)
{
    mailimap *session = imap->session;
    bool uses_literals = !is_ascii && (mailimap_has_extension(session, "LITERAL+") ||
                                       mailimap_has_extension(session, "LITERAL-"));
    clist *found = NULL;
    int code = (uses_literals ? mailimap_uid_search_literalplus : mailimap_uid_search)(
        session, is_ascii ? NULL : "UTF-8", key, &found);
    if (!check(imap, code, "search", error))
        return NULL;
    GArray *uids = g_array_new(false, false, sizeof(uint32_t));
    CLIST_EACH (cell, found)
        g_array_append_vals(uids, cell->data, 1);
    if (found)
        mailimap_search_result_free(found);
    g_array_sort(uids, compare_uids);
    return uids;
}

void imap_mail_free(ImapMail *mail)
{
    g_string_free(mail->bytes, true);
    g_free(mail);
}

static struct mailimap_section *main_headers(void)
{
    g_auto(GStrv) names = g_strsplit("From Reply-To To Cc Bcc Subject Message-ID References "
                                     "MIME-Version Content-Type Content-Transfer-Encoding",
                                     " ", -1);
    clist *list = clist_new();
    for (char **name = names; *name; name++)
        clist_append(list, strdup(*name));
    return mailimap_section_new_header_fields(mailimap_header_list_new(list));
}

/* Only raw bytes are asked for, so that nothing a sender wrote goes through libetpan's parser. */
static FetchType *fetch_type(FetchDepth depth)
{
    struct mailimap_fetch_att *wanted[6] = {mailimap_fetch_att_new_uid(),
                                            mailimap_fetch_att_new_internaldate()};
    size_t count = 2;
    if (depth != FETCH_FACTS) {
        wanted[count++] = mailimap_fetch_att_new_flags();
        wanted[count++] = mailimap_fetch_att_new_rfc822_size();
    }
    if (depth == FETCH_START) {
        wanted[count++] = mailimap_fetch_att_new_body_peek_section(main_headers());
        wanted[count++] = mailimap_fetch_att_new_body_peek_section_partial(
            mailimap_section_new_text(), 0, START_BYTES);
    } else if (depth == FETCH_MUCH) {
        wanted[count++] = mailimap_fetch_att_new_body_peek_section_partial(
            mailimap_section_new(NULL), 0, MUCH_BYTES);
    } else if (depth == FETCH_WHOLE) {
        wanted[count++] = mailimap_fetch_att_new_body_peek_section(mailimap_section_new(NULL));
    }
    FetchType *type = mailimap_fetch_type_new_fetch_att_list_empty();
    for (size_t i = 0; i < count; i++)
        mailimap_fetch_type_new_fetch_att_list_add(type, wanted[i]);
    return type;
}

static int64_t time_of(const struct mailimap_date_time *date)
{
    g_autoptr(GDateTime) wall = g_date_time_new_utc(date->dt_year, date->dt_month, date->dt_day,
                                                    date->dt_hour, date->dt_min, date->dt_sec);
    int64_t offset_ms = date->dt_zone / 100 * HOUR_MS + date->dt_zone % 100 * MINUTE_MS;
    return wall ? g_date_time_to_unix(wall) * SECOND_MS - offset_ms : 0;
}

/* The server may give the headers and the text in either order. */
static void take_section(ImapMail *mail, const struct mailimap_msg_att_body_section *section)
{
    const struct mailimap_section_spec *spec =
        section->sec_section ? section->sec_section->sec_spec : NULL;
    bool is_text = spec && spec->sec_type == MAILIMAP_SECTION_SPEC_SECTION_MSGTEXT &&
                   spec->sec_data.sec_msgtext->sec_type == MAILIMAP_SECTION_MSGTEXT_TEXT;
    if (section->sec_body_part)
        g_string_insert_len(mail->bytes, is_text ? -1 : 0, section->sec_body_part,
                            (gssize)section->sec_length);
}

static void take_item(ImapMail *mail, const struct mailimap_msg_att_item *item)
{
    if (item->att_type == MAILIMAP_MSG_ATT_ITEM_DYNAMIC) {
        CLIST_EACH (cell, item->att_data.att_dyn->att_list) {
            const struct mailimap_flag *flag = ((struct mailimap_flag_fetch *)cell->data)->fl_flag;
            mail->is_read |= flag && flag->fl_type == MAILIMAP_FLAG_SEEN;
            mail->is_flagged |= flag && flag->fl_type == MAILIMAP_FLAG_FLAGGED;
            mail->is_answered |= flag && flag->fl_type == MAILIMAP_FLAG_ANSWERED;
        }
    }
    if (item->att_type != MAILIMAP_MSG_ATT_ITEM_STATIC)
        return;
    const struct mailimap_msg_att_static *fact = item->att_data.att_static;
    if (fact->att_type == MAILIMAP_MSG_ATT_UID)
        mail->uid = fact->att_data.att_uid;
    else if (fact->att_type == MAILIMAP_MSG_ATT_RFC822_SIZE)
        mail->size = fact->att_data.att_rfc822_size;
    else if (fact->att_type == MAILIMAP_MSG_ATT_INTERNALDATE)
        mail->received_at = time_of(fact->att_data.att_internal_date);
    else if (fact->att_type == MAILIMAP_MSG_ATT_BODY_SECTION)
        take_section(mail, fact->att_data.att_body_section);
}

GPtrArray *imap_fetch(Imap *imap, const uint32_t *uids, guint count, FetchDepth depth,
                      GError **error)
{
    g_autoptr(GPtrArray) mails = g_ptr_array_new_with_free_func((GDestroyNotify)imap_mail_free);
    if (count == 0)
        return g_steal_pointer(&mails);
    g_autoptr(UidSet) set = mailimap_set_new_empty();
    for (guint i = 0; i < count; i++)
        mailimap_set_add_single(set, uids[i]);
    g_autoptr(FetchType) type = fetch_type(depth);
    clist *found = NULL;
    if (!check(imap, mailimap_uid_fetch(imap->session, set, type, &found), "give the mail", error))
        return NULL;
    CLIST_EACH (entry, found) {
        g_autoptr(ImapMail) mail = g_new0(ImapMail, 1);
        mail->bytes = g_string_new(NULL);
        CLIST_EACH (item, ((struct mailimap_msg_att *)entry->data)->att_list)
            take_item(mail, item->data);
        /* Without a date it is news of another mail's flags, which can come at any time. */
        if (mail->uid && mail->received_at)
            g_ptr_array_add(mails, g_steal_pointer(&mail));
    }
    mailimap_fetch_list_free(found);
    return g_steal_pointer(&mails);
}

bool imap_set_flag(Imap *imap, uint32_t uid, ImapFlag flag, bool is_set, GError **error)
{
    g_autoptr(UidSet) set = mailimap_set_new_single(uid);
    g_autoptr(FlagChange) change =
        mailimap_store_att_flags_new(is_set ? 1 : -1, 1, flag_list(flag));
    return check(imap, mailimap_uid_store(imap->session, set, change), "mark the mail", error);
}

bool imap_move(Imap *imap, uint32_t uid, const char *folder, ImapPosition *moved, GError **error)
{
    mailimap *session = imap->session;
    bool can_move = mailimap_has_extension(session, "MOVE");
    g_autoptr(UidSet) set = mailimap_set_new_single(uid);
    g_autoptr(UidSet) sources = NULL;
    g_autoptr(UidSet) copies = NULL;
    *moved = (ImapPosition){0};
    int code = (can_move ? mailimap_uidplus_uid_move : mailimap_uidplus_uid_copy)(
        session, set, folder, &moved->validity, &sources, &copies);
    if (!check(imap, code, "move the mail", error))
        return false;
    if (copies && clist_begin(copies->set_list))
        moved->uid = ((struct mailimap_set_item *)clist_begin(copies->set_list)->data)->set_first;
    if (can_move)
        return true;
    /* A plain EXPUNGE would also remove what another program has marked as deleted. */
    return imap_set_flag(imap, uid, IMAP_DELETED, true, error) &&
           (!mailimap_has_extension(session, "UIDPLUS") ||
            check(imap, mailimap_uid_expunge(session, set), "move the mail", error));
}
