#include "safety/intent.h"

void intent_add_recipient(Intent *intent, const char *address)
{
    guint count = intent->recipients ? g_strv_length(intent->recipients) : 0;
    if (count && g_strv_contains((const char *const *)intent->recipients, address))
        return;
    intent->recipients = g_renew(char *, intent->recipients, count + 2);
    intent->recipients[count] = g_strdup(address);
    intent->recipients[count + 1] = NULL;
}

bool intent_goes_out(const Intent *intent)
{
    return intent->recipients || intent->uses_network || (intent->hosts && *intent->hosts) ||
           intent->effect == EFFECT_FETCH || intent->effect == EFFECT_MCP;
}

void intent_clear(Intent *intent)
{
    rating_clear(&intent->rating);
    cJSON_Delete(intent->permissions);
    g_free(intent->target);
    g_free(intent->thing);
    g_strfreev(intent->recipients);
    g_strfreev(intent->hosts);
    g_free(intent->summary);
    g_free(intent->question);
    g_free(intent->preview);
    g_free(intent->fingerprint);
    g_free(intent->grant);
}
