#include "tools/shared/mail_tool.h"

#include "base/file.h"
#include "store/people.h"

bool mail_tool_is_offered(const Settings *settings, G_GNUC_UNUSED Db *db, bool is_guest)
{
    return !is_guest && mail_is_set_up(settings);
}

bool mail_tool_check_owner(const ToolContext *context, GError **error)
{
    g_autoptr(GPtrArray) people = people_list(context->db, context->settings);
    const Person *first = people->len ? people->pdata[0] : NULL;
    const Chat *theirs = first ? first->chats->pdata[0] : NULL;
    return (theirs && person_has_chat(context->db, context->settings, context->chat, theirs->id)) ||
           fail(error, "the mailbox is the first owner's, and this chat is another's. If both are "
                       "one person, OWNER_NAMES in .env must say so");
}

Mailbox *mail_tool_open(const ToolContext *context, GError **error)
{
    return mail_tool_check_owner(context, error)
               ? mailbox_open(context->settings, context->db, error)
               : NULL;
}

bool mail_tool_is_attachment(const ToolContext *context, const char *path)
{
    return mail_tool_is_offered(context->settings, context->db, context->is_guest) &&
           g_regex_match_simple("^(id=)?m[0-9]+/[0-9]+$", path, 0, 0);
}

LetterPart *mail_tool_attachment(const ToolContext *context, const char *id, GError **error)
{
    int64_t mail_id = 0;
    guint number = 0;
    g_autoptr(Mailbox) mailbox =
        mail_id_parse(id, &mail_id, &number, error) ? mail_tool_open(context, error) : NULL;
    g_autoptr(Mail) mail = mailbox ? mailbox_find(mailbox, mail_id, false, error) : NULL;
    const LetterPart *part =
        mail && mailbox_load(mailbox, mail, error) ? mail_attachment(mail, number, error) : NULL;
    return part ? letter_part_new(part->name, part->type, part->bytes) : NULL;
}

bool mail_tool_fetch_named(const ToolContext *context, const char *command, const char *folder,
                           GStrvBuilder *pairs, GError **error)
{
    g_auto(GStrv) words =
        g_regex_split_simple("(?<![\\w/.-])(m[0-9]+/[0-9]+)(?![\\w/.-])", command, 0, 0);
    for (char **word = words; word[0] && word[1]; word += 2) {
        const char *id = word[1];
        g_autofree char *path = g_build_filename(folder, id, NULL);
        if (!mail_tool_is_attachment(context, id) || g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autoptr(GError) problem = NULL;
        g_autoptr(LetterPart) part = mail_tool_attachment(context, id, &problem);
        /* With no such mail, the word means something else. */
        if (error_is(problem, ERROR_USAGE))
            continue;
        if (!part)
            return fail(error, "the attachment %s could not be got; read_mail says why", id);
        if (!file_write(path, g_bytes_get_data(part->bytes, NULL), g_bytes_get_size(part->bytes),
                        error))
            return false;
        g_strv_builder_add_many(pairs, path, id, NULL);
    }
    return true;
}
