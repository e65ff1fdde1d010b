#include "channels/pairing.h"

#include "base/text.h"
#include "base/wake.h"
#include "store/health.h"
#include "store/variables.h"

#define VARIABLE_WANTED_UNTIL "pairing.wanted_until"
#define VARIABLE_PHONE "pairing.phone"
#define VARIABLE_PROGRESS "pairing.progress"

const ChannelOps *pairing_channel(void)
{
    const ChannelOps *const *ops = channels;
    while (!(*ops)->pair)
        ops++;
    return *ops;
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

void pairing_request(Db *db, const Settings *settings, const char *phone)
{
    set_request(db, clock_now() + PAIRING_TIMEOUT_MS, phone, NULL);
    health_reset(db, pairing_channel()->name);
    wake_all(settings->state);
}

cJSON *pairing_progress(Db *db)
{
    g_autofree char *text = variable_text(db, VARIABLE_PROGRESS);
    return text ? json_parse(text, -1, NULL) : NULL;
}

void pairing_withdraw(Db *db)
{
    set_request(db, 0, NULL, NULL);
}

bool pairing_is_requested(Db *db)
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

void pairing_fail_request(Db *db, const Settings *settings, const GError *reason)
{
    g_autoptr(cJSON) progress = cJSON_CreateObject();
    json_add_text(progress, "stage", "failed");
    json_add_text(progress, "text", reason->message);
    publish(db, settings, progress, true);
}

typedef struct {
    Channel *channel;
    bool is_replaced; /* By a newer request. */
} Request;

static void publish_step(const cJSON *progress, void *data)
{
    const Channel *channel = ((Request *)data)->channel;
    publish(channel->db, channel->settings, progress,
            text_is(json_text(progress, "stage"), "linked"));
}

static bool is_still_wanted(void *data)
{
    Request *request = data;
    g_autofree char *progress = variable_text(request->channel->db, VARIABLE_PROGRESS);
    bool is_requested = pairing_is_requested(request->channel->db);
    request->is_replaced = is_requested && !progress;
    return is_requested && !request->is_replaced;
}

bool pairing_answer_request(Channel *channel, Pair pair, GCancellable *cancel, GError **error)
{
    for (;;) {
        g_autofree char *phone = variable_text(channel->db, VARIABLE_PHONE);
        Request request = {channel};
        /* Taking the request up: a new one shows by having no progress. */
        g_autoptr(cJSON) starting = cJSON_CreateObject();
        json_add_text(starting, "stage", "starting");
        publish_step(starting, &request);
        g_autoptr(GError) problem = NULL;
        PairingSpec spec = {phone, false, publish_step, is_still_wanted, &request};
        if (pair(channel, &spec, cancel, &problem))
            return true;
        if (!request.is_replaced) {
            pairing_fail_request(channel->db, channel->settings, problem);
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
    }
}
