/* Linking WhatsApp from the page. Whichever run has the browser does it, and reports through the
 * store. */
#include "base/run_lock.h"
#include "base/text.h"
#include "channels/pairing.h"
#include "inbox/condition.h"
#include "web/dashboard/api.h"

#include <qrencode.h>

/* A text of 0 and 1 for each row of modules. */
static void add_qr(cJSON *object, const char *text)
{
    QRcode *qr = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L);
    cJSON *rows = cJSON_AddArrayToObject(object, "qr");
    for (int y = 0; qr && y < qr->width; y++) {
        g_autofree char *row = g_strnfill((size_t)qr->width, '0');
        for (int x = 0; x < qr->width; x++)
            row[x] = qr->data[y * qr->width + x] & 1 ? '1' : '0';
        cJSON_AddItemToArray(rows, cJSON_CreateString(row));
    }
    QRcode_free(qr);
}

/* Only a live run renews a QR, or gets any further. */
static bool is_abandoned(const ApiCall *call)
{
    g_auto(Fd) lock = run_lock_take(call->settings, 0, NULL);
    return lock >= 0;
}

static bool progress(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(cJSON) parts = condition_json(call->db, call->settings);
    JSON_EACH (part, parts)
        if (text_is(json_text(part, "name"), pairing_channel()->name))
            cJSON_AddItemToObject(call->out, "health", cJSON_Duplicate(part, true));
    cJSON *stage = pairing_progress(call->db);
    bool is_requested = pairing_is_requested(call->db);
    bool is_dead = is_requested && stage && is_abandoned(call);
    cJSON_AddBoolToObject(call->out, "is_requested", is_requested && !is_dead);
    cJSON_AddBoolToObject(call->out, "is_abandoned", is_dead);
    if (text_is(json_text(stage, "stage"), "qr"))
        add_qr(stage, json_text(stage, "text"));
    cJSON_AddItemToObject(call->out, "progress", stage);
    return true;
}

static bool start(const ApiCall *call, GError **error)
{
    if (!channel_is_set_up(pairing_channel(), call->settings))
        return api_fail(error, 409, "Set AUTHORIZED_NUMBERS in .env first.");
    pairing_request(call->db, call->settings, NULL);
    /* Nobody should wait a minute for cron. Beside another run, this one exits at once. */
    return api_start_command("poll", NULL, error);
}

static bool withdraw(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    pairing_withdraw(call->db);
    return true;
}

const Endpoint dashboard_whatsapp[] = {
    {"GET whatsapp", progress},
    {"POST link-whatsapp", start, .runs_unlocked = true},
    {"POST stop-linking", withdraw},
    {0},
};
