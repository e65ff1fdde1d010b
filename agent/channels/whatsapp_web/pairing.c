#include "channels/whatsapp_web/pairing.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/wake.h"
#include "store/health.h"
#include "store/variables.h"

#define VARIABLE_WANTED_UNTIL "whatsapp.link.wanted_until"
#define VARIABLE_PHONE "whatsapp.link.phone"
#define VARIABLE_PROGRESS "whatsapp.link.progress"

#define LINK_TIMEOUT_MS (15 * MINUTE_MS)
#define STALL_TIMEOUT_MS (90 * SECOND_MS)
#define STEP_PAUSE_US 100000

static bool finish_link(WhatsAppWeb *web, const PairingSpec *spec, const cJSON *progress,
                        GCancellable *cancel, GError **error)
{
    if (!whatsapp_web_sign_in(web, cancel, error))
        return false;
    health_reset(web->db, WHATSAPP_CHANNEL);
    spec->show(progress, spec->data);
    return db_check(web->db, error);
}

bool whatsapp_pair(WhatsAppWeb *web, const PairingSpec *spec, GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_text(request, "phone", spec->phone);
    cJSON_AddBoolToObject(request, "isVisible", web->is_visible);
    g_autoptr(cJSON) shown = NULL;
    bool has_offered = false;
    int64_t deadline = clock_deadline(LINK_TIMEOUT_MS), stall = clock_deadline(STALL_TIMEOUT_MS);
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

static void set_request(Db *db, int64_t wanted_until, const char *phone, const cJSON *progress)
{
    g_autofree char *text = progress ? json_print(progress) : NULL;
    g_autoptr(Transaction) transaction = db_begin(db);
    variable_set_int(db, VARIABLE_WANTED_UNTIL, wanted_until);
    variable_set_text(db, VARIABLE_PHONE, phone);
    variable_set_text(db, VARIABLE_PROGRESS, text);
    db_commit(transaction, NULL);
}

void whatsapp_pairing_request(Db *db, const Settings *settings, const char *phone)
{
    set_request(db, clock_now() + LINK_TIMEOUT_MS, phone, NULL);
    health_reset(db, WHATSAPP_CHANNEL);
    wake_all(settings->state);
}

cJSON *whatsapp_pairing_progress(Db *db)
{
    g_autofree char *text = variable_text(db, VARIABLE_PROGRESS);
    return text ? json_parse(text, -1, NULL) : NULL;
}

void whatsapp_pairing_withdraw(Db *db)
{
    set_request(db, 0, NULL, NULL);
}

bool whatsapp_pairing_is_requested(Db *db)
{
    return variable_int(db, VARIABLE_WANTED_UNTIL) > clock_now();
}

/* The last step ends the request. One that was withdrawn meanwhile leaves no QR behind. */
static void publish(Db *db, const Settings *settings, const cJSON *progress, bool is_last)
{
    g_autofree char *text = json_print(progress);
    g_autoptr(Transaction) transaction = db_begin(db);
    if (!variable_int(db, VARIABLE_WANTED_UNTIL))
        return;
    if (is_last)
        set_request(db, 0, NULL, progress);
    else
        variable_set_text(db, VARIABLE_PROGRESS, text);
    db_commit(transaction, NULL);
    wake_all(settings->state);
}

void whatsapp_pairing_fail_request(Db *db, const Settings *settings, const GError *reason)
{
    g_autoptr(cJSON) progress = cJSON_CreateObject();
    json_add_text(progress, "stage", "failed");
    json_add_text(progress, "text", reason->message);
    publish(db, settings, progress, true);
}

typedef struct {
    WhatsAppWeb *web;
    bool is_replaced; /* By a newer request. */
} Request;

static void publish_step(const cJSON *progress, void *data)
{
    const WhatsAppWeb *web = ((Request *)data)->web;
    publish(web->db, web->settings, progress, text_is(json_text(progress, "stage"), "linked"));
}

static bool is_still_wanted(void *data)
{
    Request *request = data;
    Db *db = request->web->db;
    g_autofree char *progress = variable_text(db, VARIABLE_PROGRESS);
    bool is_requested = whatsapp_pairing_is_requested(db);
    request->is_replaced = is_requested && !progress;
    return is_requested && !request->is_replaced;
}

bool whatsapp_pairing_answer_request(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    for (;;) {
        g_autofree char *phone = variable_text(web->db, VARIABLE_PHONE);
        Request request = {web};
        /* Taking the request up: a new one shows by having no progress. */
        g_autoptr(cJSON) starting = cJSON_CreateObject();
        json_add_text(starting, "stage", "starting");
        publish_step(starting, &request);
        g_autoptr(GError) problem = NULL;
        if (whatsapp_pair(web, &(PairingSpec){phone, publish_step, is_still_wanted, &request},
                          cancel, &problem))
            return true;
        if (!request.is_replaced) {
            whatsapp_pairing_fail_request(web->db, web->settings, problem);
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
    }
}
