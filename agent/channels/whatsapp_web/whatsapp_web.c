/* The WhatsApp Web channel: a linked device of an ordinary account. */
#include "base/clock.h"
#include "base/run_lock.h"
#include "base/text.h"
#include "base/wake.h"
#include "channels/media.h"
#include "channels/pairing.h"
#include "channels/whatsapp_web/client.h"
#include "markup/markup.h"
#include "store/health.h"

#define MAX_PART_UNITS 4000 /* WhatsApp takes 65,536, but folds long messages away. */
#define QUIET_WAIT_MS MINUTE_MS
#define TYPING_TIMEOUT_MS (5 * SECOND_MS)
#define DOWNLOAD_TIMEOUT_MS (75 * SECOND_MS)

static bool lists(const Settings *settings, GStrv *people, GStrv *groups)
{
    *people = settings->authorized_numbers;
    *groups = settings->authorized_groups;
    return **people || **groups;
}

static const char *list_for(const char *key)
{
    if (g_str_has_suffix(key, "@g.us"))
        return "AUTHORIZED_GROUPS";
    return g_ascii_isdigit(*key) ? "AUTHORIZED_NUMBERS" : NULL;
}

static GStrv format(const char *markdown, G_GNUC_UNUSED bool has_attachment)
{
    return markup_render(markdown, MARKUP_WHATSAPP, MAX_PART_UNITS);
}

/* In the shape of the page's own ids. */
static char *new_send_key(void)
{
    g_autofree char *random = text_random_hex(9);
    g_autofree char *key = g_strconcat("3EB0", random, NULL);
    return g_ascii_strup(key, -1);
}

/* A request to link can come or go at any moment, also while signing in fails. */
static bool sign_in_or_link(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    if (!pairing_is_requested(web->channel.db)) {
        if (whatsapp_web_sign_in(web, cancel, error))
            return true;
        if (!pairing_is_requested(web->channel.db))
            return false;
        g_clear_error(error);
    }
    return whatsapp_web_answer_pairing(web, cancel, error);
}

static Channel *open_channel(const Settings *settings, Db *db, GCancellable *cancel, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(WhatsAppWeb) web = whatsapp_web_start(settings, db, false, cancel, &problem);
    if (web && !sign_in_or_link(web, cancel, error))
        return NULL;
    if (web) {
        whatsapp_web_plan_upkeep(web);
        return (Channel *)g_steal_pointer(&web);
    }
    if (pairing_is_requested(db))
        pairing_fail_request(db, settings, problem);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

/* Sleeps until the page has news or someone asks for a link. */
static void await_news(const WhatsAppWeb *web, GCancellable *cancel)
{
    int64_t deadline = clock_deadline(QUIET_WAIT_MS);
    while (clock_left_ms(deadline) > 0 && !g_cancellable_is_cancelled(cancel) &&
           !pairing_is_requested(web->channel.db) &&
           !channel_wait(tab_signal_fd(web->tab), web->wake, deadline, cancel))
        wake_clear(web->wake);
}

static bool receive(Channel *self, bool wait, GCancellable *cancel, GError **error)
{
    WhatsAppWeb *web = (WhatsAppWeb *)self;
    if (wait)
        await_news(web, cancel);
    if (g_cancellable_is_cancelled(cancel))
        return fail_as(error, ERROR_CANCELLED, "stopped");
    if (pairing_is_requested(web->channel.db) && !whatsapp_web_answer_pairing(web, cancel, error))
        return false;
    return whatsapp_web_read(web, cancel, error);
}

static void show_typing(Channel *self, G_GNUC_UNUSED Db *db, const Chat *chat, bool is_typing,
                        GCancellable *cancel)
{
    WhatsAppWeb *web = (WhatsAppWeb *)self;
    if (!chat->address)
        return;
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_text(request, "address", chat->address);
    cJSON_AddBoolToObject(request, "isTyping", is_typing);
    /* On their own number, what is unread is the owner's business. */
    cJSON_AddBoolToObject(request, "marksSeen", is_typing && !web->is_own_number);
    cJSON_Delete(whatsapp_web_call(web, "showTyping", request, TYPING_TIMEOUT_MS, cancel, NULL));
}

static GBytes *download(Channel *self, G_GNUC_UNUSED const Chat *chat, const char *media_ref,
                        size_t max_bytes, GCancellable *cancel, GError **error)
{
    WhatsAppWeb *web = (WhatsAppWeb *)self;
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_text(request, "ref", media_ref);
    json_add_int(request, "maxBytes", (int64_t)max_bytes);
    json_add_int(request, "waitMs", DOWNLOAD_TIMEOUT_MS);
    g_autofree char *number = whatsapp_web_connect(web, cancel, error);
    g_autoptr(cJSON) file =
        number ? whatsapp_web_call(web, "download", request, DOWNLOAD_TIMEOUT_MS, cancel, error)
               : NULL;
    const char *base64 = json_text(file, "base64");
    if (!base64) {
        if (file)
            media_fail_too_big(max_bytes, error);
        return NULL;
    }
    size_t size = 0;
    guchar *bytes = g_base64_decode(base64, &size);
    return g_bytes_new_take(bytes, size);
}

static void close_channel(Channel *self)
{
    whatsapp_web_record_upkeep((WhatsAppWeb *)self);
    whatsapp_web_stop((WhatsAppWeb *)self);
}

static char *check_through_serve(Db *db, GError **error)
{
    g_autoptr(Health) health = health_get(db, WHATSAPP_CHANNEL);
    if (!health->problem)
        return g_strdup("`cronclaw serve` has the browser, and reports no problem");
    fail_as(error, health->needs_person ? ERROR_UNLINKED : ERROR_FAILED, "%s", health->problem);
    return NULL;
}

static char *check_page(const Settings *settings, Db *db, GError **error)
{
    g_autoptr(WhatsAppWeb) web = whatsapp_web_start(settings, db, false, NULL, error);
    if (!web || !whatsapp_web_sign_in(web, NULL, error))
        return NULL;
    g_autoptr(cJSON) found = whatsapp_web_call(web, "check", NULL, MINUTE_MS, NULL, error);
    if (!found)
        return NULL;
    if (web->is_own_number && !settings_lists(settings->authorized_numbers, web->number)) {
        fail(error, "add +%s to AUTHORIZED_NUMBERS, or its message-yourself chat gets no answers",
             web->number);
        return NULL;
    }
    if (json_text(found, "challenge")) {
        fail(error, WHATSAPP_CHALLENGE_ADVICE);
        return NULL;
    }
    const char *lacking = json_text(found, "lacking");
    return g_strdup_printf("linked as +%s%s; build %s in %s%s%s", web->number,
                           web->is_own_number ? ", an owner's own number" : "",
                           json_text(found, "build"), tab_browser_description(web->tab),
                           text_is_set(lacking) ? "; some features will fail for lack of " : "",
                           lacking);
}

/* Waits for a `poll` to let go of the browser; beside `serve` it reports what that has found. */
static char *check(const Settings *settings, Db *db, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(Fd) lock = run_lock_await(settings, NULL, NULL, &problem);
    if (lock >= 0)
        return check_page(settings, db, error);
    if (error_is(problem, ERROR_BUSY))
        return check_through_serve(db, error);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

const ChannelOps whatsapp_web_channel = {
    .name = WHATSAPP_CHANNEL,
    .title = "WhatsApp",
    .lists = lists,
    .format = format,
    .new_send_key = new_send_key,
    .pause_ms = SECOND_MS,
    .keeps_ms = 3 * DAY_MS, /* As far back as it is read after linking again. */
    .open = open_channel,
    .receive = receive,
    .send = whatsapp_web_send,
    .show_typing = show_typing,
    .download = download,
    .close = close_channel,
    .check = check,
    .closed_until = whatsapp_web_banned_until,
    .pair = whatsapp_web_pair,
    .list_for = list_for,
};
