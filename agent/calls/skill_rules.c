#include "calls/skill_rules.h"

#include "base/text.h"
#include "net/url.h"
#include "skills/permissions.h"
#include "store/skill_consents.h"

static bool is_covered(const char *permissions, const Tool *tool, const Intent *intent,
                       const char *host)
{
    if (intent->effect == EFFECT_FETCH)
        return host && permissions_allow_host(permissions, host);
    if (intent->effect == EFFECT_COMMAND)
        return intent->target && permissions_allow_command(permissions, intent->target);
    g_auto(GStrv) covering =
        g_strsplit(tool->skill_permissions ? tool->skill_permissions : "", " ", -1);
    for (char **name = covering; *name; name++)
        if (text_is(*name, "*") || permissions_name(permissions, *name, NULL))
            return true;
    return permissions_name(permissions, "tool", tool->name);
}

bool skill_rules_rate(const ToolContext *context, const Tool *tool, Intent *intent)
{
    g_autofree char *permissions = skill_uses_permissions(context->db, context->turn->id);
    if (!permissions)
        return false;
    g_autofree char *host = intent->effect == EFFECT_FETCH ? url_host(intent->target) : NULL;
    if (is_covered(permissions, tool, intent, host))
        return false;
    g_autofree char *names = skill_uses_names(context->db, context->turn->id);
    rating_raise(&intent->rating, RISK_HIGH, "is outside the permissions of the skill %s", names);
    return true;
}
