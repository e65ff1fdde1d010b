/* The account's standing: bans, demands for a passkey, and the page's own upkeep. */
#include "base/clock.h"
#include "base/text.h"
#include "channels/whatsapp_web/client.h"
#include "store/notices.h"
#include "store/variables.h"
#include "store/zone.h"

#define VARIABLE_BANNED_UNTIL "whatsapp.banned_until"
#define VARIABLE_CHALLENGE "whatsapp.challenge"
#define VARIABLE_KEPT_UP_AT "whatsapp.kept_up_at"

#define UPKEEP_EVERY_MS HOUR_MS
#define MIN_BAN_MS (10 * MINUTE_MS)
#define MAX_BAN_MS (7 * DAY_MS) /* Then we ask again, in case the figure was wrong. */

bool whatsapp_web_fail_banned(const WhatsAppWeb *web, const cJSON *ban, GError **error)
{
    int64_t length = MIN(json_int(ban, "seconds"), G_MAXINT32) * SECOND_MS;
    variable_set_int(web->channel.db, VARIABLE_BANNED_UNTIL,
                     clock_now() + CLAMP(length, MIN_BAN_MS, MAX_BAN_MS));
    g_autoptr(GTimeZone) zone = zone_get(web->channel.db, web->channel.settings);
    g_autofree char *until = clock_format(clock_now() + MAX(length, 0), zone, "%a %-d %b %H:%M");
    g_autofree char *reason =
        text_one_line(json_text(ban, "reason") ? json_text(ban, "reason") : "", 200);
    return fail_as(
        error, ERROR_UNLINKED,
        "WhatsApp has banned this account until %s, and I will not connect before then%s%s", until,
        *reason ? ". It says: " : "", reason);
}

int64_t whatsapp_web_banned_until(Db *db)
{
    return variable_int(db, VARIABLE_BANNED_UNTIL);
}

void whatsapp_web_record_standing(const WhatsAppWeb *web, const char *challenge)
{
    g_autofree char *known = variable_text(web->channel.db, VARIABLE_CHALLENGE);
    if (text_is(challenge, known) && !whatsapp_web_banned_until(web->channel.db))
        return;
    g_autoptr(Transaction) transaction = db_begin(web->channel.db);
    variable_set_int(web->channel.db, VARIABLE_BANNED_UNTIL, 0);
    if (variable_set_text(web->channel.db, VARIABLE_CHALLENGE, challenge) && challenge)
        notice_add(web->channel.db, WHATSAPP_CHALLENGE_ADVICE, NULL);
    db_commit(transaction, NULL);
}

void whatsapp_web_stay_for_upkeep(WhatsAppWeb *web)
{
    web->channel.wanted_until =
        clock_now() + web->channel.settings->whatsapp_upkeep_seconds * SECOND_MS;
}

void whatsapp_web_plan_upkeep(WhatsAppWeb *web)
{
    web->opened_at = clock_now();
    int64_t last = variable_int(web->channel.db, VARIABLE_KEPT_UP_AT);
    if (!last)
        variable_set_int(web->channel.db, VARIABLE_KEPT_UP_AT, web->opened_at);
    else if (ABS(web->opened_at - last) >= UPKEEP_EVERY_MS)
        whatsapp_web_stay_for_upkeep(web);
}

void whatsapp_web_record_upkeep(const WhatsAppWeb *web)
{
    int64_t length = web->channel.settings->whatsapp_upkeep_seconds * SECOND_MS;
    if (length && clock_now() - web->opened_at >= length)
        variable_set_int(web->channel.db, VARIABLE_KEPT_UP_AT, clock_now());
}
