/* The People page: who may write, and who has tried to. */
#include "base/live_settings.h"
#include "base/run_lock.h"
#include "base/text.h"
#include "channels/channel.h"
#include "inbox/access.h"
#include "web/dashboard/api.h"

static bool people(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    return cJSON_AddItemToObject(call->out, "people", access_report(call->db, call->settings));
}

static bool set_access(const ApiCall *call, GError **error)
{
    static const char *const roles[] = {
        [ACCESS_NONE] = "none", [ACCESS_LISTEN] = "listen-only", [ACCESS_GUEST] = "guest"};
    g_autofree char *who = g_strdup(api_text(call, "who", error));
    if (!who)
        return false;
    for (Access access = 0; access < G_N_ELEMENTS(roles); access++) {
        if (!text_is(roles[access], json_text(call->body, "role")))
            continue;
        if (!api_say(call,
                     access_set(call->db, call->settings, NULL, g_strstrip(who), access, error)))
            return false;
        /* `serve` follows .env by itself. Under cron the page would lag until the next poll. */
        if (!run_lock_is_served(call->settings))
            channels_apply_lists(call->db, settings_latest(call->settings, NULL));
        return true;
    }
    return api_fail(error, 400, "The role is guest, listen-only or none.");
}

const Endpoint dashboard_people[] = {
    {"GET people", people},
    {"POST people", set_access, .runs_unlocked = true},
    {0},
};
