#include "base/clock.h"
#include "base/text.h"
#include "mail/show.h"
#include "tools/shared/mail_tool.h"

static MailQuery *query_of(const ToolContext *context, const cJSON *arguments, GError **error)
{
    return mail_query_parse(json_text(arguments, "query"), json_bool(arguments, "unread"),
                            json_text(arguments, "since"), context->zone, clock_now(), error);
}

static bool inspect(G_GNUC_UNUSED const Tool *self, const ToolContext *context,
                    const cJSON *arguments, Intent *intent, GError **error)
{
    g_autoptr(MailQuery) query = query_of(context, arguments, error);
    intent->summary = g_strdup("look through your mail");
    return query != NULL;
}

static bool run(G_GNUC_UNUSED const Tool *self, const ToolContext *context, const cJSON *arguments,
                G_GNUC_UNUSED const Intent *intent, ToolResult *result, GError **error)
{
    g_autoptr(MailQuery) query = query_of(context, arguments, error);
    g_autoptr(Mailbox) mailbox = query ? mail_tool_open(context, error) : NULL;
    g_autoptr(Matches) list = mailbox ? mail_search(mailbox, query, error) : NULL;
    if (!list)
        return false;
    result->taint = list->mails->len ? g_strdup(MAIL_TAINT) : NULL;
    result->text = mail_show_list(context->settings, list, context->zone, context->result_tokens);
    return true;
}

static const ToolParameter parameters[] = {
    {"query", "string", false, "Words, from:, to:, subject:, in:sent"},
    {"unread", "boolean"},
    {"since", "string", false, "2027-03-05 or 7d"},
    {0},
};

const Tool search_mail_tool = {
    .name = "search_mail",
    .description = "List the owner's inbox, or search their mail.",
    .parameters = parameters,
    .is_offered = mail_tool_is_offered,
    .effect = EFFECT_LOOK,
    .inspect = inspect,
    .run = run,
};
