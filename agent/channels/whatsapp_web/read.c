/* Reads the allowed chats of WhatsApp Web: which ones, and how far back. */
#include "base/clock.h"
#include "base/log.h"
#include "base/phone.h"
#include "base/text.h"
#include "channels/whatsapp_web/client.h"
#include "store/inbox.h"
#include "store/knocks.h"
#include "store/variables.h"

#define VARIABLE_CURSOR "whatsapp.cursor."
#define VARIABLE_SWEPT_AT "whatsapp.swept_at"
#define VARIABLE_UNMAPPED "whatsapp.unmapped"

#define BEFORE_ALLOWED_MS MINUTE_MS
#define OVERLAP_MS (3 * DAY_MS)
/* Some messages never decrypt, and each sweep would go back to the oldest of them for ever. */
#define MAX_ENCRYPTED_WAIT_MS (30 * DAY_MS)
/* Most readings stop at a chat's cursor. A sweep goes through the whole overlap, and so also finds
 * what was edited or deleted further back. */
#define SWEEP_EVERY_MS HOUR_MS
/* The page reports news by itself; this only bounds the delay if it ever fails to. */
#define FULL_READ_EVERY_MS (55 * SECOND_MS)
#define READ_TIMEOUT_MS (2 * MINUTE_MS)
#define MAX_INTERRUPTIONS 5

static int64_t floor_of(Db *db, const Chat *chat)
{
    int64_t newest = MIN(chat->watermark, clock_now());
    int64_t floor = newest - OVERLAP_MS;
    int64_t encrypted = inbox_oldest_encrypted(db, chat->id);
    if (encrypted)
        floor = CLAMP(encrypted, newest - MAX_ENCRYPTED_WAIT_MS, floor);
    return MAX(floor, chat->allowed_at - BEFORE_ALLOWED_MS);
}

static bool read_chat(WhatsAppWeb *web, const cJSON *found, bool is_sweep, GCancellable *cancel,
                      GError **error)
{
    g_autoptr(Chat) chat = chat_find(web->channel.db, WHATSAPP_CHANNEL, json_text(found, "key"));
    if (!chat)
        return true;
    const char *address = json_text(found, "address");
    g_autofree char *variable = g_strconcat(VARIABLE_CURSOR, address, NULL);
    g_autofree char *cursor = variable_text(web->channel.db, variable);
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_text(request, "address", address);
    json_add_text(request, "cursor", cursor);
    json_add_int(request, "floor", floor_of(web->channel.db, chat) / SECOND_MS);
    /* Linking the same account again brings what was said meanwhile, which may be months' worth. */
    json_add_int(request, "historyFloor", (clock_now() - OVERLAP_MS) / SECOND_MS);
    cJSON_AddBoolToObject(request, "isSweep", is_sweep);

    for (const char *call = "read";; call = "readMore") {
        g_autoptr(cJSON) slice =
            whatsapp_web_call(web, call, request, READ_TIMEOUT_MS, cancel, error);
        if (!slice)
            return false;
        g_autoptr(Transaction) transaction = db_begin(web->channel.db);
        chat_describe(web->channel.db, chat->id, address, json_text(found, "name"));
        JSON_EACH (said, json_get(slice, "said"))
            whatsapp_web_store(web, chat, said);
        const char *next_cursor = json_text(slice, "cursor");
        if (next_cursor) {
            variable_set_text(web->channel.db, variable, next_cursor);
            inbox_record_unmatched(web->channel.db, WHATSAPP_CHANNEL, address, NULL, 0);
        }
        if (!db_commit(transaction, error))
            return false;
        if (next_cursor)
            return true;
    }
}

/* Keeps what `why` lists in step with the LIDs that still have no number. */
static void record_unmapped(Db *db, const cJSON *unmapped)
{
    g_autofree char *before = variable_text(db, VARIABLE_UNMAPPED);
    g_autofree char *after = json_first(unmapped) ? json_print(unmapped) : NULL;
    if (text_is(before, after))
        return;
    g_autoptr(cJSON) listed = before ? json_parse(before, -1, NULL) : NULL;
    g_autoptr(Transaction) transaction = db_begin(db);
    JSON_EACH (chat, listed)
        inbox_record_unmatched(db, WHATSAPP_CHANNEL, json_text(chat, "address"), NULL, 0);
    JSON_EACH (chat, unmapped)
        inbox_record_unmatched(db, WHATSAPP_CHANNEL, json_text(chat, "address"),
                               "WhatsApp has not told the phone number behind this id yet",
                               json_int(chat, "t") * SECOND_MS);
    variable_set_text(db, VARIABLE_UNMAPPED, after);
    db_commit(transaction, NULL);
}

static void record_others(Db *db, const cJSON *others)
{
    if (!json_first(others))
        return;
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    JSON_EACH (chat, others) {
        bool is_group = json_bool(chat, "isGroup");
        g_autofree char *key =
            is_group ? g_strdup(json_text(chat, "id")) : phone_key(json_text(chat, "id"));
        if (key)
            knock_record(db, WHATSAPP_CHANNEL, key, json_text(chat, "name"), is_group,
                         json_int(chat, "t") * SECOND_MS);
    }
    db_commit(transaction, NULL);
}

static cJSON *survey_request(const WhatsAppWeb *web, bool is_full, bool is_sweep)
{
    cJSON *request = cJSON_CreateObject();
    cJSON *allowed = cJSON_AddObjectToObject(request, "allowed");
    int64_t first_allowed_at = clock_now();
    g_autoptr(GPtrArray) chats = chats_allowed(web->channel.db, WHATSAPP_CHANNEL);
    ARRAY_EACH (const Chat, chat, chats) {
        /* The other direct chats of an owner's own number are the owner's private life. */
        if (web->is_own_number && !chat->is_group && !text_is(chat->key, web->number))
            continue;
        g_auto(GStrv) forms = whatsapp_web_forms(chat);
        for (char **form = forms; *form; form++)
            json_add_text(allowed, *form, chat->key);
        first_allowed_at = MIN(first_allowed_at, chat->allowed_at);
    }
    int64_t since = MAX(first_allowed_at - BEFORE_ALLOWED_MS, clock_now() - OVERLAP_MS);
    json_add_int(request, "unmappedSince", (web->is_own_number ? NEVER : since) / SECOND_MS);
    json_add_int(request, "groupsSince", is_sweep ? 0 : (clock_now() - SWEEP_EVERY_MS) / SECOND_MS);
    cJSON_AddBoolToObject(request, "all", is_full);
    return request;
}

/* A chat that the page cannot read does not stop the others, unless it can read none. */
static bool read_chats(WhatsAppWeb *web, const cJSON *chats, bool is_full, bool is_sweep,
                       GCancellable *cancel, GError **error)
{
    int left = cJSON_GetArraySize(chats);
    JSON_EACH (found, chats) {
        g_autoptr(GError) problem = NULL;
        if (read_chat(web, found, is_sweep, cancel, &problem))
            continue;
        g_prefix_error(&problem, "cannot read the chat %s: ", json_text(found, "key"));
        if (!error_is(problem, ERROR_FAILED) || !db_check(web->channel.db, NULL) ||
            (is_full && --left == 0)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        log_warn("whatsapp: %s", problem->message);
        inbox_record_unmatched(web->channel.db, WHATSAPP_CHANNEL, json_text(found, "address"),
                               problem->message, clock_now());
    }
    return true;
}

static bool read_once(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    int64_t now = clock_now();
    bool is_sweep = ABS(now - variable_int(web->channel.db, VARIABLE_SWEPT_AT)) >= SWEEP_EVERY_MS;
    bool is_full = is_sweep || clock_left_ms(web->next_full_read) == 0;
    tab_clear_signal(web->tab);
    g_autoptr(cJSON) request = survey_request(web, is_full, is_sweep);
    g_autoptr(cJSON) survey =
        whatsapp_web_call(web, "survey", request, READ_TIMEOUT_MS, cancel, error);
    if (!survey)
        return false;
    /* Stamps are WhatsApp's, so a clock that runs ahead would put the floor above new messages. */
    web->server_time = json_int(survey, "now") * SECOND_MS;
    web->channel.clock_lead_ms = web->server_time - clock_now();
    whatsapp_web_record_standing(web, json_text(survey, "challenge"));
    if (is_full)
        chats_allow_no_later(web->channel.db, WHATSAPP_CHANNEL, web->server_time);
    if (!read_chats(web, json_get(survey, "chats"), is_full, is_sweep, cancel, error))
        return false;
    record_unmapped(web->channel.db, json_get(survey, "unmapped"));
    record_others(web->channel.db, json_get(survey, "others"));
    if (is_sweep)
        variable_set_int(web->channel.db, VARIABLE_SWEPT_AT, now);
    if (is_full)
        web->next_full_read = clock_deadline(FULL_READ_EVERY_MS);
    return db_check(web->channel.db, error);
}

bool whatsapp_web_read(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    for (int interruptions = 0;; interruptions++) {
        g_autoptr(GError) problem = NULL;
        if (read_once(web, cancel, &problem))
            return true;
        if (!error_is(problem, ERROR_BUSY) || interruptions == MAX_INTERRUPTIONS) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        web->next_full_read = 0;
        if (!whatsapp_web_sign_in(web, cancel, error))
            return false;
    }
}
