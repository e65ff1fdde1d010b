#include "base/text.h"
#include "outbox/reply.h"
#include "tools/tool.h"

#define MAX_CHARACTERS 3000
#define RECEIPT_TEXT_BYTES 120

static Chat *find_recipient(const ToolContext *context, const char *typed, GError **error)
{
    g_autoptr(Chat) chat = chat_resolve(context->db, typed, error);
    if (!chat)
        return NULL;
    if (chat->id == context->chat->id)
        fail(error, "that is this chat; just reply");
    else if (chat_is_listen_only(chat, context->settings))
        fail(error, "%s is listen-only, and never gets a message", chat->key);
    else
        return g_steal_pointer(&chat);
    return NULL;
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    const char *text = argument_text(context, "text");
    g_autofree char *first_words = text_one_line(text, 100);
    if (!*first_words || g_utf8_strlen(text, -1) > MAX_CHARACTERS)
        return fail(error, "the text must have 1 to %d characters", MAX_CHARACTERS);
    g_autoptr(Chat) chat = find_recipient(context, argument_text(context, "to"), error);
    if (!chat)
        return false;
    rating_raise(&intent->rating, RISK_HIGH, "a message to another chat cannot be taken back");
    intent->target = g_strdup(chat->key);
    intent_add_recipient(intent, chat->key);
    intent->summary = g_strconcat("send a message to ", chat->key, NULL);
    intent->grant = g_strdup("sending messages");
    intent->preview = tool_preview(text);
    intent->fingerprint = g_strconcat(chat->channel, " ", chat->key, NULL);
    return true;
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    g_autoptr(Chat) chat = find_recipient(context, argument_text(context, "to"), error);
    if (!chat)
        return false;
    if (!text_is(chat->key, context->intent->target))
        return fail(error, "the recipient has changed");
    /* Escaped, so that what arrives is what the owner saw. */
    g_autofree char *text = text_as_markdown(argument_text(context, "text"));
    /* The source's own name, such as a file's, is not for the other chat's prompts. */
    const char *taint = context->turn->taint ? "a message from another chat" : NULL;
    reply_queue(context->db, context->settings, chat,
                &(OwnMessage){.text = text, .taint = taint, .in_history = true});
    result->text = g_strdup_printf("The message to %s is on its way.", chat->key);
    /* The chat's own name is outside text, so the receipt has what the model called it. */
    g_autofree char *start = text_one_line(argument_text(context, "text"), RECEIPT_TEXT_BYTES);
    result->receipt = g_strdup_printf("➤ To %s: %s", argument_text(context, "to"), start);
    return true;
}

static char *normalize_target(const ToolContext *context, const char *target)
{
    g_autoptr(Chat) chat = chat_resolve(context->db, target, NULL);
    return chat ? g_strdup(chat->key) : NULL;
}

static const ToolParameter parameters[] = {
    {"to", "string", true},
    {"text", "string", true},
    {0},
};

const Tool send_message_tool = {
    .name = "send_message",
    .description = "Text another chat; say from whom.",
    .planner_hint = "to message someone else. Target: their address in contacts.md, or their name.",
    .parameters = parameters,
    .target_parameter = "to",
    .usual_risk = RISK_HIGH,
    .is_transactional = true,
    .effect = EFFECT_MESSAGE,
    .daily_budget = 20,
    .inspect = inspect,
    .run = run,
    .normalize_target = normalize_target,
};
