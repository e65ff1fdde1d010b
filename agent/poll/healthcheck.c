#include "poll/healthcheck.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/log.h"
#include "inbox/condition.h"

#define TIMEOUT_MS (10 * SECOND_MS)

/* Takes the URL. */
static void *ping(void *data)
{
    g_autofree char *url = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(HttpResponse) response =
        http_send(&(HttpRequest){url, .timeout_ms = TIMEOUT_MS}, &error);
    if (!response)
        log_warn("HEALTHCHECK_URL: %s", error->message);
    else if (response->status >= 400)
        log_warn("HEALTHCHECK_URL: status %ld", response->status);
    return NULL;
}

void healthcheck_ping(Db *db, const Settings *settings)
{
    if (settings->healthcheck_url && condition_is_sound(db, settings))
        ping(g_strdup(settings->healthcheck_url));
}

void healthcheck_ping_in_background(Db *db, const Settings *settings)
{
    if (settings->healthcheck_url && condition_is_sound(db, settings))
        g_thread_unref(g_thread_new("healthcheck", ping, g_strdup(settings->healthcheck_url)));
}
