#include "web/webhook.h"

#include "base/live_settings.h"
#include "base/log.h"
#include "base/text.h"
#include "base/wake.h"
#include "channels/channel.h"

#include <string.h>

#define MAX_BODY_BYTES (3 << 20) /* Meta's own limit. */

static const ChannelOps *listening_channel(const Settings *settings)
{
    const ChannelOps *const *ops = channels;
    while (*ops && !((*ops)->store_webhook && channel_is_set_up(*ops, settings)))
        ops++;
    return *ops;
}

bool webhook_is_needed(const Settings *settings)
{
    return listening_channel(settings);
}

static void answer_handshake(WebRequest *request, const Settings *settings)
{
    const char *challenge = web_query(request, "hub.challenge");
    if (challenge && text_is(web_query(request, "hub.mode"), "subscribe") &&
        web_secret_is(web_query(request, "hub.verify_token"), settings->whatsapp_verify_token))
        web_respond(request, 200, challenge);
    else
        web_respond(request, 403, "The verify token is wrong.\n");
}

static bool is_signed(const WebRequest *request, const char *secret)
{
    g_autofree char *mac =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret),
                                  request->body->str, (gssize)request->body->len);
    g_autofree char *expected = g_strconcat("sha256=", mac, NULL);
    return web_secret_is(web_header(request, "X-Hub-Signature-256"), expected);
}

static bool store(const Settings *settings, const cJSON *payload, GError **error)
{
    /* Waiting here is quicker than waiting in SQLite, which sleeps between its tries. */
    static GMutex one_at_a_time;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&one_at_a_time);
    g_autoptr(Db) db = db_open(settings->state, error);
    /* The loop may not have seen yet that the sender has just been allowed. */
    if (db)
        channels_apply_lists(db, settings);
    return db && listening_channel(settings)->store_webhook(db, settings, payload, error);
}

/* Meta repeats a webhook until it gets a 200, so that is given only once all is stored. */
static void take_events(WebRequest *request, const Settings *settings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) payload = json_parse(request->body->str, (gssize)request->body->len, NULL);
    if (!payload) {
        web_respond(request, 400, "The body is not JSON.\n");
        return;
    }
    bool is_stored = store(settings, payload, &error);
    wake_all(settings->state);
    if (!is_stored && !error_is(error, ERROR_BUSY))
        log_warn("  cannot store a webhook: %s", error->message);
    web_respond(request, is_stored ? 200 : 503, is_stored ? "" : "Try again later.\n");
}

static void handle(WebRequest *request, void *data)
{
    const Settings *settings = settings_latest(data, NULL);
    const ChannelOps *ops = listening_channel(settings);
    static gint has_warned; /* Once, since anyone can post here. */
    if (!ops || !ops->can_listen(settings, NULL)) {
        web_respond(request, 503, "The channel is not set up.\n");
    } else if (text_is(request->method, "GET")) {
        answer_handshake(request, settings);
    } else if (!text_is(request->method, "POST")) {
        web_respond(request, 405, "Only GET and POST are taken.\n");
    } else if (is_signed(request, settings->whatsapp_app_secret)) {
        take_events(request, settings);
    } else {
        if (g_atomic_int_compare_and_exchange(&has_warned, 0, 1))
            log_warn("  refused a webhook with a wrong signature; check WHATSAPP_APP_SECRET");
        web_respond(request, 401, "The signature is wrong.\n");
    }
}

WebServer *webhook_start(const Settings *settings, GError **error)
{
    if (!listening_channel(settings)->can_listen(settings, error))
        return NULL;
    WebOptions options = {settings->webhook_port, "WEBHOOK_PORT", MAX_BODY_BYTES, handle,
                          (void *)settings};
    return web_server_start(&options, error);
}
