#include "base/clock.h"
#include "mail/show.h"
#include "tools/shared/mail_tool.h"

static MailQuery *query_of(const ToolContext *context, GError **error)
{
    return mail_query_parse(argument_text(context, "query"),
                            json_bool(context->arguments, "unread"),
                            argument_text(context, "since"), context->zone, clock_now(), error);
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    g_autoptr(MailQuery) query = query_of(context, error);
    intent->summary = g_strdup("look through your mail");
    return query != NULL;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(MailQuery) query = query_of(context, error);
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
