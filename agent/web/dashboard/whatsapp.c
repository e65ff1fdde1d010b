/* Linking WhatsApp from the page. Whichever run has the browser does it, and reports through the
 * store. */
#include "base/process.h"
#include "base/text.h"
#include "channels/whatsapp_web/pairing.h"
#include "store/health.h"
#include "web/dashboard/api.h"

#include <qrencode.h>
#include <signal.h>

static bool is_set_up(const ApiCall *call)
{
    return channel_is_set_up(channel_named(WHATSAPP_CHANNEL), call->settings);
}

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

static bool progress(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Health) health = health_get(call->db, WHATSAPP_CHANNEL);
    cJSON_AddBoolToObject(call->out, "is_set_up", is_set_up(call));
    cJSON_AddBoolToObject(call->out, "is_requested", whatsapp_pairing_is_requested(call->db));
    json_add_int(call->out, "polled_at", health->polled_at);
    json_add_text(call->out, "problem", health->problem);
    cJSON *stage = whatsapp_pairing_progress(call->db);
    if (text_is(json_text(stage, "stage"), "qr"))
        add_qr(stage, json_text(stage, "text"));
    cJSON_AddItemToObject(call->out, "progress", stage);
    return true;
}

static void unblock_signals(G_GNUC_UNUSED void *data)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Nobody should wait a minute for cron. Beside another run, this one finds the lock and exits. */
static bool start_poll(GError **error)
{
    g_autofree char *program = process_own_program();
    return g_spawn_async(NULL, (char *[]){program, "poll", NULL}, NULL,
                         G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, unblock_signals,
                         NULL, NULL, error);
}

static bool start(const ApiCall *call, GError **error)
{
    if (!is_set_up(call))
        return api_fail(error, 409, "Set AUTHORIZED_NUMBERS in .env first, then restart.");
    whatsapp_pairing_request(call->db, call->settings, NULL);
    return start_poll(error);
}

static bool withdraw(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    whatsapp_pairing_withdraw(call->db);
    return true;
}

const Endpoint dashboard_whatsapp[] = {
    {"GET whatsapp", progress},
    {"POST link-whatsapp", start, .changes_files = true},
    {"POST stop-linking", withdraw},
    {0},
};
