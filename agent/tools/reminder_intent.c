#include "tools/reminder_intent.h"

#include "base/text.h"

void reminder_intent_describe(Intent *intent, const Chat *recipient, const char *text)
{
    g_autofree char *revealed = text_reveal(text);
    g_autofree char *block = text_as_code_block(revealed, "");
    if (!recipient) {
        intent->preview = g_steal_pointer(&block);
        return;
    }
    g_autofree char *named = recipient->name
                                 ? g_strdup_printf("%s (%s)", recipient->name, recipient->key)
                                 : g_strdup(recipient->key);
    g_autofree char *shown = text_as_markdown(named);
    intent->preview = g_strdup_printf("To %s:\n\n%s", shown, block);
    intent->target = g_strdup(recipient->key);
    intent->fingerprint = g_strconcat(recipient->channel, " ", recipient->key, NULL);
    intent_add_recipient(intent, recipient->key);
    rating_raise(&intent->rating, RISK_HIGH, "it goes to someone else");
}
