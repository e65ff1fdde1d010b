#include "base/text.h"
#include "mail/show.h"
#include "tools/shared/mail_tool.h"
#include "tools/shared/paged_document.h"

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    int64_t id = 0;
    guint attachment = 0;
    intent->summary = g_strdup("read a mail");
    return mail_id_parse(argument_text(context, "id"), &id, &attachment, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    int64_t id = 0;
    guint attachment = 0;
    mail_id_parse(argument_text(context, "id"), &id, &attachment, NULL);
    g_autoptr(Mailbox) mailbox = mail_tool_open(context, error);
    g_autoptr(Mail) mail = mailbox ? mailbox_find(mailbox, id, false, error) : NULL;
    if (!mail || !mailbox_load(mailbox, mail, error))
        return false;
    result->taint = g_strdup(MAIL_TAINT);
    if (attachment) {
        const LetterPart *part = mail_attachment(mail, attachment, error);
        return part && paged_document_show(context, part->bytes, part->type, result, error);
    }
    g_autoptr(GString) links = g_string_new(NULL);
    g_autofree char *text = mail_show(context->settings, mail, context->zone, links);
    result->text = tool_excerpt(context, text, error);
    result->links = text_take(&links);
    return result->text != NULL;
}

const Tool read_mail_tool = {
    .name = "read_mail",
    .description = "Read a mail or an attachment.",
    .parameters =
        (const ToolParameter[]){{"id", "string", true}, OFFSET_PARAMETER, {"page", "integer"}, {0}},
    .is_offered = mail_tool_is_offered,
    .effect = EFFECT_LOOK,
    .inspect = inspect,
    .run = run,
};
