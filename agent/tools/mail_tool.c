#include "tools/mail_tool.h"

bool mail_tool_is_offered(const Settings *settings, G_GNUC_UNUSED Db *db, bool is_guest)
{
    return !is_guest && mail_is_set_up(settings);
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
    g_autoptr(Mailbox) mailbox = mail_id_parse(id, &mail_id, &number, error)
                                     ? mailbox_open(context->settings, context->db, error)
                                     : NULL;
    g_autoptr(Mail) mail = mailbox ? mailbox_find(mailbox, mail_id, false, error) : NULL;
    const LetterPart *part =
        mail && mailbox_load(mailbox, mail, error) ? mail_attachment(mail, number, error) : NULL;
    return part ? letter_part_new(part->name, part->type, part->bytes) : NULL;
}
