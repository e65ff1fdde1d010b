#include "tools/shared/reminder_intent.h"

#include "base/text.h"

#include <string.h>

#define RECEIPT_TEXT_BYTES 80

void reminder_intent_describe(Intent *intent, const Chat *recipient, const char *text)
{
    g_autofree char *block = tool_preview(text);
    if (!recipient) {
        intent->preview = g_steal_pointer(&block);
        return;
    }
    g_autofree char *named = chat_full_label(recipient);
    g_autofree char *shown = text_as_markdown(named);
    intent->preview = g_strdup_printf("To %s:\n\n%s", shown, block);
    intent->grant = g_strdup("sending reminders");
    intent->target = g_strdup(recipient->key);
    intent->fingerprint = g_strconcat(recipient->channel, " ", recipient->key, NULL);
    intent_add_recipient(intent, recipient->key);
    rating_raise(&intent->rating, RISK_HIGH, "it goes to someone else");
}

char *reminder_receipt(const char *outcome, const char *text, const char *recipient)
{
    g_autofree char *start = text_one_line(text, RECEIPT_TEXT_BYTES);
    int length = (int)strlen(outcome) - g_str_has_suffix(outcome, ".");
    return g_strdup_printf("⏰ “%s”%s%s: %.*s", start, recipient ? " for " : "",
                           recipient ? recipient : "", length, outcome);
}
