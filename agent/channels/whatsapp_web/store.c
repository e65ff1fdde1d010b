/* From the bridge's records (bridge/message.js) to stored messages. */
#include "base/clock.h"
#include "base/phone.h"
#include "base/text.h"
#include "channels/quote.h"
#include "channels/whatsapp_web/client.h"

#define MAX_CLOCK_LEAD_MS HOUR_MS

static bool is_marked(const char *text)
{
    return text && g_str_has_prefix(text, WHATSAPP_MARK);
}

static bool is_in_outbox(Db *db, const char *id)
{
    g_autoptr(Outgoing) part = id ? outbox_find(db, id) : NULL;
    return part != NULL;
}

/* What the account itself says is the owner's on their own number, unless we sent it. */
static bool is_incoming(const WhatsAppWeb *web, const cJSON *said)
{
    if (!json_bool(said, "fromMe"))
        return true;
    return web->is_own_number && !is_marked(json_text(said, "text")) &&
           !is_in_outbox(web->channel.db, json_text(said, "id"));
}

/* On an owner's own number, others who mention or quote the account mean the owner. */
static bool is_addressed(const WhatsAppWeb *web, const cJSON *said)
{
    bool mentions = json_bool(said, "mentionsOwn"), quotes = json_bool(said, "quote.isOwn");
    if (!web->is_own_number)
        return mentions || quotes;
    return (mentions && json_bool(said, "fromMe")) ||
           (quotes && (is_marked(json_text(said, "quote.text")) ||
                       is_in_outbox(web->channel.db, json_text(said, "quote.id"))));
}

static char *sender_of(const WhatsAppWeb *web, const Chat *chat, const cJSON *said)
{
    if (json_bool(said, "fromMe"))
        return g_strdup(web->number);
    if (!chat->is_group)
        return g_strdup(chat->key);
    const char *phone = json_text(said, "phone");
    return phone ? phone_key(phone) : NULL;
}

void whatsapp_web_store(const WhatsAppWeb *web, const Chat *chat, const cJSON *said)
{
    const char *id = json_text(said, "id"), *kind = json_text(said, "kind");
    if (text_is(kind, "deleted")) {
        quote_delete_reply(web->channel.db, chat->id, id);
        return;
    }
    if (!id || !kind || !is_incoming(web, said))
        return;
    g_autofree char *sender = sender_of(web, chat, said);
    Incoming incoming = {
        .id = id,
        /* A stamp in the future would lift the watermark above real messages. */
        .sent_at = MIN(json_int(said, "t") * SECOND_MS, web->server_time + MAX_CLOCK_LEAD_MS),
        .expires_at = json_int(said, "expiresAt") * SECOND_MS,
        .sender = sender,
        .sender_name = json_text(said, "name"),
        .kind = kind,
        .text = json_text(said, "text"),
        .quoted = json_text(said, "quote.text"),
        .is_forwarded = json_bool(said, "isForwarded"),
        .is_addressed = is_addressed(web, said),
        .is_edited = json_bool(said, "isEdited"),
        .answers = json_text(said, "answers"),
        .media_ref = json_text(said, "media.ref"),
        .media_type = json_text(said, "media.type"),
        .media_name = json_text(said, "media.name"),
        .media_size = json_int(said, "media.size"),
    };
    quote_put_reply_to(web->channel.db, chat->id, &incoming, json_text(said, "quote.id"));
}
