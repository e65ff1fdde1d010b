#include "base/text.h"
#include "documents/document.h"
#include "mail/show.h"
#include "tools/shared/mail_tool.h"

static bool inspect(G_GNUC_UNUSED const Tool *self, G_GNUC_UNUSED const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    int64_t id = 0;
    guint attachment = 0;
    intent->summary = g_strdup("read a mail");
    return mail_id_parse(json_text(arguments, "id"), &id, &attachment, error);
}

static char *attachment_text(const ToolContext *context, const cJSON *arguments, const Mail *mail,
                             guint number, ToolResult *result, GString *links, GError **error)
{
    const LetterPart *part = mail_attachment(mail, number, error);
    if (!part)
        return NULL;
    DocumentSource source = {part->bytes, part->type, .page = tool_page(arguments)};
    g_autoptr(Document) document = document_read(context->settings, &source, error);
    if (!document)
        return NULL;
    for (guint i = 0; i < document->links->len; i++)
        g_string_append_printf(links, "%s\n", (char *)document->links->pdata[i]);
    result->image = g_steal_pointer(&document->image);
    return g_steal_pointer(&document->text);
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                G_GNUC_UNUSED const Intent *intent, ToolResult *result, GError **error)
{
    int64_t id = 0;
    guint attachment = 0;
    mail_id_parse(json_text(arguments, "id"), &id, &attachment, NULL);
    g_autoptr(Mailbox) mailbox = mailbox_open(context->settings, context->db, error);
    g_autoptr(Mail) mail = mailbox ? mailbox_find(mailbox, id, false, error) : NULL;
    if (!mail || !mailbox_load(mailbox, mail, error))
        return false;
    result->taint = g_strdup(MAIL_TAINT);
    g_autoptr(GString) links = g_string_new(NULL);
    g_autofree char *text =
        attachment ? attachment_text(context, arguments, mail, attachment, result, links, error)
                   : mail_show(context->settings, mail, context->zone, links);
    result->text = text ? tool_excerpt(context, arguments, text, error) : NULL;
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
