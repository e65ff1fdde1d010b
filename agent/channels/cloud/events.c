/* From the Cloud API's webhooks to stored messages and statuses. */
#include "base/phone.h"
#include "base/text.h"
#include "channels/cloud/cloud.h"
#include "channels/delivery.h"
#include "channels/quote.h"
#include "channels/reply_period.h"
#include "store/external_ids.h"
#include "store/knocks.h"
#include "store/variables.h"

static int64_t time_of(const cJSON *event)
{
    gint64 seconds = 0;
    const char *digits = json_text(event, "timestamp");
    return digits && g_ascii_string_to_signed(digits, 10, 1, NEVER / DAY_MS, &seconds, NULL)
               ? seconds * SECOND_MS
               : clock_now();
}

static const cJSON *contact_of(const cJSON *value, const cJSON *message)
{
    const char *number = json_text(message, "from");
    JSON_EACH (contact, json_get(value, "contacts"))
        if (number ? text_is(json_text(contact, "wa_id"), number)
                   : text_is(json_text(contact, "user_id"), json_text(message, "from_user_id")))
            return contact;
    return NULL;
}

/* Meta may stop giving the number of someone who has a username, so an allowed number's scoped id
 * is remembered while both still come together. */
static Chat *find_chat(Db *db, const char *number, const char *scoped_id)
{
    g_autofree char *variable = scoped_id ? g_strconcat("cloud.number.", scoped_id, NULL) : NULL;
    g_autofree char *key = number ? phone_key(number) : variable_text(db, variable);
    Chat *chat = chat_find(db, CLOUD_CHANNEL, key);
    if (chat && variable)
        variable_set_text(db, variable, key);
    return chat ? chat : chat_find(db, CLOUD_CHANNEL, scoped_id);
}

static char *describe_contacts(const cJSON *contacts)
{
    GString *text = g_string_new(NULL);
    JSON_EACH (contact, contacts) {
        const char *name = json_text(contact, "name.formatted_name");
        text_append_item(text, "\n", name ? name : "");
        JSON_EACH (phone, json_get(contact, "phones"))
            if (json_text(phone, "phone"))
                g_string_append_printf(text, " %s", json_text(phone, "phone"));
    }
    return g_string_free(text, false);
}

/* Sets no kind for what should be skipped. Returns a string that incoming borrows from. */
static char *describe(const cJSON *message, Incoming *incoming)
{
    static const char *const media[] = {"image", "sticker", "audio", "video", "document", NULL};
    const char *type = json_text(message, "type");
    const cJSON *content = type ? json_get(message, type) : NULL;
    char *text = NULL;
    incoming->kind = type;
    if (text_is(type, "text")) {
        incoming->text = json_text(content, "body");
    } else if (type && g_strv_contains(media, type)) {
        incoming->kind = json_bool(content, "voice") ? "voice" : type;
        incoming->text = json_text(content, "caption");
        incoming->media_ref = json_text(content, "id");
        incoming->media_type = json_text(content, "mime_type");
        incoming->media_name = json_text(content, "filename");
    } else if (json_get(content, "button_reply")) {
        text = g_strdup(json_text(content, "button_reply.id"));
        incoming->kind = web_api_read_button(text, incoming) ? incoming->kind : NULL;
        incoming->quoted = NULL; /* Its context is the question. */
    } else if (text_is(type, "reaction") && text_is_set(json_text(content, "emoji"))) {
        incoming->text = json_text(content, "emoji");
        incoming->answers = json_text(content, "message_id");
    } else if (text_is(type, "location")) {
        incoming->text = text = web_api_describe_place(content, json_text(content, "name"),
                                                       json_text(content, "address"));
    } else if (text_is(type, "contacts")) {
        incoming->kind = "contact";
        incoming->text = text = describe_contacts(content);
    } else {
        /* These three are not a person's doing, or only take a reaction back. */
        bool is_silent =
            !type ||
            g_strv_contains((const char *[]){"system", "request_welcome", "reaction", NULL}, type);
        incoming->kind = is_silent ? NULL : "unsupported";
        incoming->text = json_text(content, "text");
    }
    return text;
}

static void store_message(Db *db, const cJSON *value, const cJSON *message)
{
    /* What an owner says in a group must not land in their own chat. */
    if (json_get(message, "group_id") || !json_text(message, "id"))
        return;
    const cJSON *contact = contact_of(value, message);
    const char *number = json_text(message, "from");
    const char *scoped_id = json_text(message, "from_user_id");
    scoped_id = scoped_id ? scoped_id : json_text(contact, "user_id");
    g_autoptr(Chat) chat = find_chat(db, number, scoped_id);
    if (!number && scoped_id)
        inbox_record_unmatched(db, CLOUD_CHANNEL, scoped_id,
                               chat ? NULL
                                    : "Meta hides this sender's number; to admit them, put this id "
                                      "in WHATSAPP_ALLOWED_NUMBERS",
                               time_of(message));
    g_autofree char *stranger = chat ? NULL : number ? phone_key(number) : g_strdup(scoped_id);
    if (stranger)
        knock_record(db, CLOUD_CHANNEL, stranger, json_text(contact, "profile.name"), false,
                     time_of(message));
    if (!chat)
        return;
    g_autofree char *quoted = external_text(db, chat->id, json_text(message, "context.id"));
    Incoming incoming = {
        .id = json_text(message, "id"),
        .sent_at = time_of(message),
        .sender = chat->key,
        .sender_name = json_text(contact, "profile.name"),
        .quoted = quoted,
        /* An advertisement's button fills in the text for the sender. */
        .is_forwarded = json_bool(message, "context.forwarded") ||
                        json_bool(message, "context.frequently_forwarded") ||
                        json_get(message, "referral"),
    };
    G_GNUC_UNUSED g_autofree char *borrowed = describe(message, &incoming);
    if (incoming.kind &&
        quote_put_reply_to(db, chat->id, &incoming, json_text(message, "context.id")))
        chat_describe(db, chat->id, number ? number : scoped_id, incoming.sender_name);
}

static void record_failure(Db *db, const Settings *settings, const Outgoing *part,
                           const cJSON *status)
{
    const cJSON *error = json_first(json_get(status, "errors"));
    g_autofree char *problem = graph_describe_error(error);
    g_autoptr(Chat) chat = chat_get(db, part->chat_id);
    if (!chat)
        return;
    bool is_period_over = json_int(error, "code") == GRAPH_WINDOW_CLOSED;
    if (is_period_over)
        reply_period_close(db, chat->id, MIN(chat->watermark, time_of(status)));
    /* A file's copy went when Meta accepted it. */
    if (is_period_over && !part->file)
        outbox_take_back(db, part->id, problem);
    else
        delivery_fail(db, settings, chat, part, problem);
}

/* False when the status cannot be acted on yet. */
static bool store_status(Db *db, const Settings *settings, const cJSON *status)
{
    const char *id = json_text(status, "id");
    bool has_failed = text_is(json_text(status, "status"), "failed");
    g_autoptr(Outgoing) accepted = outbox_find(db, id);
    if (accepted) {
        if (has_failed && accepted->state == OUTGOING_SENT)
            record_failure(db, settings, accepted, status);
        return true;
    }
    /* A status can overtake the answer to its send, or stand in for one that was lost. */
    g_autoptr(Outgoing) part = outbox_find(db, json_text(status, "biz_opaque_callback_data"));
    if (part && !has_failed && part->unknowns && part->state == OUTGOING_PENDING)
        delivery_succeed(db, part, id, time_of(status), 0);
    return !(part && part->state == OUTGOING_SENDING);
}

bool cloud_api_store(Db *db, const Settings *settings, const cJSON *payload, GError **error)
{
    bool is_complete = true;
    g_autoptr(Transaction) transaction = db_begin(db);
    JSON_EACH (entry, json_get(payload, "entry")) {
        JSON_EACH (change, json_get(entry, "changes")) {
            const cJSON *value = json_get(change, "value");
            if (!text_is(json_text(change, "field"), "messages") ||
                !text_is(json_text(value, "metadata.phone_number_id"),
                         settings->whatsapp_phone_number_id))
                continue;
            JSON_EACH (message, json_get(value, "messages"))
                store_message(db, value, message);
            JSON_EACH (status, json_get(value, "statuses"))
                is_complete &= store_status(db, settings, status);
        }
    }
    return db_commit(transaction, error) &&
           (is_complete || fail_as(error, ERROR_BUSY, "a status came before its send had ended"));
}
