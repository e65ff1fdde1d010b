#include "channels/telegram/updates.h"

#include "base/log.h"
#include "base/text.h"
#include "channels/telegram/api.h"
#include "channels/web_api.h"
#include "store/external_ids.h"
#include "store/notices.h"

#include <inttypes.h>

/* The store may have forgotten an older message, and would take its edit for a new order. */
#define MAX_EDIT_AGE_MS DAY_MS

static const struct {
    const char *field, *kind, *usual_type;
} media_fields[] = {
    {"photo", "image", "image/jpeg"},    {"sticker", "sticker", "image/webp"},
    {"voice", "voice", "audio/ogg"},     {"audio", "audio", "audio/mpeg"},
    {"video", "video", "video/mp4"},     {"video_note", "video", "video/mp4"},
    {"animation", "video", "video/mp4"}, {"document", "document", "application/octet-stream"},
};

static Chat *find_chat(Db *db, int64_t id)
{
    g_autofree char *key = telegram_key(id);
    Chat *chat = chat_find(db, TELEGRAM_CHANNEL, key);
    return chat ? chat : external_chat_at(db, TELEGRAM_CHANNEL, key);
}

Chat *telegram_chat_of(Db *db, const cJSON *message)
{
    g_autoptr(Chat) chat = find_chat(db, json_int(message, "chat.id"));
    /* A group on the list of users would otherwise pass for a person, even an owner. */
    bool is_private = text_is(json_text(message, "chat.type"), "private");
    return chat && chat->is_group != is_private ? g_steal_pointer(&chat) : NULL;
}

void telegram_move_group(Db *db, int64_t chat_id, int64_t new_id)
{
    g_autofree char *address = telegram_key(new_id);
    g_autoptr(Chat) chat = chat_get(db, chat_id);
    if (!chat || !chat->is_group || text_is(chat->address, address) || text_is(chat->key, address))
        return;
    g_autoptr(Transaction) transaction = db_begin(db);
    chat_describe(db, chat->id, address, NULL);
    g_autofree char *notice = g_strdup_printf(
        "The Telegram group %s became a supergroup, with the id %" PRId64 ". It keeps working "
        "under its old id in TELEGRAM_ALLOWED_GROUPS.",
        chat_label(chat), new_id);
    notice_add(db, notice, NULL);
    db_commit(transaction, NULL);
}

/* The old chat announces the move and so does the new one. Either may come first. */
static void follow_move(Db *db, const cJSON *message)
{
    int64_t here = json_int(message, "chat.id");
    int64_t from = json_int(message, "migrate_from_chat_id");
    int64_t to = json_int(message, "migrate_to_chat_id");
    g_autoptr(Chat) chat = from || to ? find_chat(db, from ? from : here) : NULL;
    if (chat)
        telegram_move_group(db, chat->id, to ? to : here);
}

static char *name_of(const cJSON *who)
{
    const char *title = json_text(who, "title");
    return title ? g_strdup(title)
                 : g_strjoin(" ", json_text(who, "first_name"), json_text(who, "last_name"), NULL);
}

static const char *text_or_caption(const cJSON *message)
{
    const char *text = json_text(message, "text");
    return text ? text : json_text(message, "caption");
}

static const cJSON *entities_of(const cJSON *message)
{
    return json_get(message, json_get(message, "text") ? "entities" : "caption_entities");
}

static bool describe_media(const cJSON *message, Incoming *incoming)
{
    for (size_t i = 0; i < G_N_ELEMENTS(media_fields); i++) {
        const cJSON *file = json_get(message, media_fields[i].field);
        if (cJSON_IsArray(file)) /* A photo's sizes, the largest last. */
            file = cJSON_GetArrayItem(file, cJSON_GetArraySize(file) - 1);
        if (!file)
            continue;
        const char *type = json_text(file, "mime_type");
        bool is_moving_sticker = json_bool(file, "is_animated") || json_bool(file, "is_video");
        incoming->kind = media_fields[i].kind;
        incoming->text = incoming->text ? incoming->text : json_text(file, "emoji");
        incoming->media_ref = is_moving_sticker ? NULL : json_text(file, "file_id");
        incoming->media_type = type ? type : media_fields[i].usual_type;
        incoming->media_name = json_text(file, "file_name");
        incoming->media_size = json_int(file, "file_size");
        return true;
    }
    return false;
}

/* Sets the kind and returns the text of something that is neither words nor a file. */
static char *describe_item(const cJSON *message, const char **kind)
{
    const cJSON *contact = json_get(message, "contact");
    if (json_get(message, "location")) {
        *kind = "location";
        return web_api_describe_place(json_get(message, "location"),
                                      json_text(message, "venue.title"),
                                      json_text(message, "venue.address"));
    }
    if (contact) {
        *kind = "contact";
        g_autofree char *name = name_of(contact);
        return g_strjoin(" ", name, json_text(contact, "phone_number"), NULL);
    }
    static const char *const others[] = {"poll", "checklist",    "story",
                                         "dice", "rich_message", NULL};
    for (const char *const *other = others; *other; other++)
        if (json_get(message, *other))
            *kind = text_is(*other, "rich_message") ? "unsupported" : *other;
    return g_strdup(json_text(message, "poll.question"));
}

static bool addresses_bot(const cJSON *message, int64_t bot_id, const char *bot_name)
{
    JSON_EACH (entity, entities_of(message))
        if (json_int(entity, "user.id") == bot_id)
            return true;
    if (json_int(message, "reply_to_message.from.id") == bot_id)
        return true;
    if (!bot_name || !text_or_caption(message))
        return false;
    g_autofree char *pattern = g_strdup_printf("(^/\\w+|\\B)@\\Q%s\\E\\b", bot_name);
    return g_regex_match_simple(pattern, text_or_caption(message), G_REGEX_CASELESS, 0);
}

static char *text_of(const cJSON *message, const Incoming *incoming)
{
    const char *words = text_or_caption(message);
    if (!words)
        return NULL;
    GString *text = g_string_new(words);
    /* A post's links hide behind labels. In the sender's own words they would count as typed. */
    JSON_EACH (entity, incoming->is_forwarded ? entities_of(message) : NULL)
        if (json_text(entity, "url"))
            g_string_append_printf(text, "\n%s", json_text(entity, "url"));
    return g_string_free(text, false);
}

static void put(Db *db, const Chat *chat, const cJSON *who, Incoming incoming)
{
    g_autofree char *sender = telegram_key(json_int(who, "id"));
    g_autofree char *name = name_of(who);
    incoming.sender = sender;
    incoming.sender_name = name;
    inbox_put(db, chat->id, &incoming, clock_now());
}

static void store_message(Db *db, const Settings *settings, const char *bot_name,
                          const cJSON *message)
{
    follow_move(db, message);
    g_autoptr(Chat) chat = telegram_chat_of(db, message);
    if (!chat) {
        log_debug("  telegram:%" PRId64 " is not allowed", json_int(message, "chat.id"));
        return;
    }
    g_autofree char *title = name_of(json_get(message, "chat"));
    chat_describe(db, chat->id, NULL, title);

    g_autofree char *id = telegram_message_id(settings, message);
    const char *quote = json_text(message, "quote.text");
    Incoming incoming = {
        .id = id,
        .sent_at = json_int(message, "date") * SECOND_MS,
        .quoted = quote ? quote : text_or_caption(json_get(message, "reply_to_message")),
        .is_forwarded = json_get(message, "forward_origin") || json_get(message, "via_bot"),
        .is_addressed = addresses_bot(message, telegram_bot_id(settings), bot_name),
        .is_edited = json_get(message, "edit_date"),
    };
    g_autofree char *text = text_of(message, &incoming);
    incoming.text = text;
    bool names_a_bot = text && g_regex_match_simple("^/\\w+@\\w+bot\\b", text, G_REGEX_CASELESS, 0);
    if (chat->is_group && names_a_bot && !incoming.is_addressed)
        return; /* A command for another bot. */
    if (json_get(message, "text"))
        incoming.kind = "text";
    else if (!describe_media(message, &incoming)) {
        g_free(text);
        incoming.text = text = describe_item(message, &incoming.kind);
    }

    /* Someone who speaks as a channel or a group has a placeholder in "from". */
    const cJSON *who = json_get(message, json_get(message, "sender_chat") ? "sender_chat" : "from");
    if (incoming.kind && !(incoming.is_edited && incoming.sent_at < clock_now() - MAX_EDIT_AGE_MS))
        put(db, chat, who, incoming);
}

static void store_press(Db *db, const cJSON *press)
{
    g_autoptr(Chat) chat = telegram_chat_of(db, json_get(press, "message"));
    g_autofree char *id = g_strconcat("press:", json_text(press, "id"), NULL);
    g_autofree char *button = g_strdup(json_text(press, "data"));
    /* A press has no time, but it came after its question whatever our clock says. */
    int64_t asked_at = json_int(press, "message.date") * SECOND_MS;
    Incoming incoming = {.id = id, .sent_at = MAX(clock_now(), asked_at)};
    if (chat && web_api_read_button(button, &incoming))
        put(db, chat, json_get(press, "from"), incoming);
}

static void store_reaction(Db *db, const Settings *settings, const cJSON *reaction)
{
    g_autoptr(Chat) chat = telegram_chat_of(db, reaction);
    g_autofree char *target = telegram_message_id(settings, reaction);
    Incoming incoming = {
        .sent_at = json_int(reaction, "date") * SECOND_MS,
        .kind = "reaction",
        .text = json_text(json_first(json_get(reaction, "new_reaction")), "emoji"),
        .answers = target,
    };
    if (!chat || chat->is_group || !incoming.text)
        return;
    g_autofree char *id = g_strconcat(target, ":", incoming.text, NULL);
    incoming.id = id;
    put(db, chat, json_get(reaction, "user"), incoming);
}

void telegram_store_update(Db *db, const Settings *settings, const char *bot_name,
                           const cJSON *update)
{
    const cJSON *content = NULL;
    if ((content = json_get(update, "message")) || (content = json_get(update, "edited_message")))
        store_message(db, settings, bot_name, content);
    else if ((content = json_get(update, "callback_query")))
        store_press(db, content);
    else if ((content = json_get(update, "message_reaction")))
        store_reaction(db, settings, content);
}
