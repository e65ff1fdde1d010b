/* Links WhatsApp Web to a phone. */
#include "base/text.h"
#include "channels/pairing.h"
#include "channels/whatsapp_web/client.h"
#include "store/health.h"

#define STALL_TIMEOUT_MS (90 * SECOND_MS)
#define STEP_PAUSE_US 100000

static bool finish_link(WhatsAppWeb *web, const PairingSpec *spec, cJSON *progress,
                        GCancellable *cancel, GError **error)
{
    if (!whatsapp_web_sign_in(web, cancel, error))
        return false;
    health_reset(web->channel.db, WHATSAPP_CHANNEL);
    json_add_text(progress, "mark", web->is_own_number ? WHATSAPP_MARK : NULL);
    spec->show(progress, spec->data);
    return db_check(web->channel.db, error);
}

/* Returns once the first sync is over, which is at once for a page that is linked already. */
static bool pair(Channel *self, const PairingSpec *spec, GCancellable *cancel, GError **error)
{
    WhatsAppWeb *web = (WhatsAppWeb *)self;
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_text(request, "phone", spec->phone);
    cJSON_AddBoolToObject(request, "isVisible", spec->is_visible);
    g_autoptr(cJSON) shown = NULL;
    bool has_offered = false;
    int64_t deadline = clock_deadline(PAIRING_TIMEOUT_MS), stall = clock_deadline(STALL_TIMEOUT_MS);
    for (; clock_left_ms(deadline) > 0; g_usleep(STEP_PAUSE_US)) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(cJSON) progress =
            whatsapp_web_call(web, "link", request, STALL_TIMEOUT_MS, cancel, &problem);
        /* The page reloads after a scan. */
        if (problem && !error_is(problem, ERROR_BUSY)) {
            g_propagate_prefixed_error(error, g_steal_pointer(&problem), "cannot link: ");
            return false;
        }
        const char *stage = json_text(progress, "stage"), *text = json_text(progress, "text");
        if (json_get(progress, "ban"))
            return whatsapp_web_fail_banned(web, json_get(progress, "ban"), error);
        if (text_is(stage, "linked") && has_offered)
            whatsapp_web_stay_for_upkeep(web);
        has_offered |= text_is(stage, "qr") || text_is(stage, "code");
        if (text_is(stage, "linked"))
            return finish_link(web, spec, progress, cancel, error);
        if (!stage || text_is(stage, "waiting")) {
            if (clock_left_ms(stall) == 0)
                return fail_as(error, ERROR_TIMEOUT,
                               "WhatsApp Web does not connect (%s); check the network",
                               text ? text : "it offers no way to link");
            continue;
        }
        stall = clock_deadline(STALL_TIMEOUT_MS);
        if (!text_is(stage, "syncing") && spec->is_wanted && !spec->is_wanted(spec->data))
            break;
        if (!cJSON_Compare(progress, shown, true)) {
            spec->show(progress, spec->data);
            cJSON_Delete(shown);
            shown = g_steal_pointer(&progress);
        }
    }
    return fail_as(error, ERROR_UNLINKED, "linking was not finished; run `cronclaw auth`");
}

bool whatsapp_web_answer_pairing(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    return pairing_answer_request(&web->channel, pair, cancel, error);
}

bool whatsapp_web_pair(const Settings *settings, Db *db, const PairingSpec *spec,
                       GCancellable *cancel, GError **error)
{
    g_autoptr(WhatsAppWeb) web = whatsapp_web_start(settings, db, spec->is_visible, cancel, error);
    if (!web || !pair(&web->channel, spec, cancel, error))
        return false;
    int64_t left_ms = web->channel.wanted_until - clock_now();
    if (left_ms <= 0)
        return true;
    g_autoptr(cJSON) progress = cJSON_CreateObject();
    json_add_text(progress, "stage", "settling");
    cJSON_AddNumberToObject(progress, "seconds", settings->whatsapp_upkeep_seconds);
    spec->show(progress, spec->data);
    channel_wait(-1, -1, clock_deadline(left_ms), cancel);
    return true;
}
