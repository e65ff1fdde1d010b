/* From Telegram's updates to stored messages. */
#include "base/log.h"
#include "base/text.h"
#include "channels/quote.h"
#include "channels/telegram/content.h"
#include "channels/telegram/telegram.h"
#include "store/external_ids.h"
#include "store/knocks.h"
#include "store/notices.h"

#include <inttypes.h>

/* The store may have forgotten an older message, and would take its edit for a new order. */
#define MAX_EDIT_AGE_MS DAY_MS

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

static bool addresses_bot(const cJSON *message, const cJSON *original, const char *text,
                          int64_t bot_id, const char *bot_name)
{
    JSON_EACH (entity, telegram_entities_of(message))
        if (json_int(entity, "user.id") == bot_id)
            return true;
    if (json_int(original, "from.id") == bot_id)
        return true;
    if (!bot_name || !text)
        return false;
    g_autofree char *pattern = g_strdup_printf("(^/\\w+|\\B)@\\Q%s\\E\\b", bot_name);
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* What it replies to, here or in another chat. Any message in a topic replies to its opening. */
static const cJSON *original_of(const cJSON *message)
{
    const cJSON *original = json_get(message, "reply_to_message");
    return original && !json_get(original, "forum_topic_created")
               ? original
               : json_get(message, "external_reply");
}

/* A hidden link is not the sender's own word, since pasted text can bring one along. */
static void put_companions(Db *db, const Chat *chat, const Incoming *message,
                           const TelegramContent *content)
{
    for (guint i = 0; i < content->files->len; i++) {
        const Incoming *within = &g_array_index(content->files, Incoming, i);
        g_autofree char *id = g_strdup_printf("%s:file%u", message->id, i);
        Incoming file = quote_companion(message, id, within);
        inbox_put(db, chat->id, &file, clock_now());
    }
    g_autofree char *id = g_strconcat(message->id, ":links", NULL);
    Incoming links = quote_companion(message, id, &(Incoming){.kind = "links"});
    links.text = content->links->str;
    if (content->links->len && !message->is_forwarded)
        inbox_put(db, chat->id, &links, clock_now());
}

static void put_message(Db *db, const Settings *settings, const Chat *chat, const cJSON *message,
                        Incoming incoming, const TelegramContent *content)
{
    /* Someone who speaks as a channel or a group has a placeholder in "from". */
    const cJSON *who = json_get(message, json_get(message, "sender_chat") ? "sender_chat" : "from");
    g_autofree char *sender = telegram_key(json_int(who, "id"));
    g_autofree char *name = telegram_name_of(who);
    incoming.sender = sender;
    incoming.sender_name = name;

    bool has_companions = quote_takes_companion(db, chat->id, &incoming);
    /* Nothing is gained by keeping them apart from what is outside text anyway, or a command. */
    bool lists_links =
        content->links->len && incoming.text && (incoming.is_forwarded || *incoming.text == '/');
    g_autofree char *with_links =
        lists_links ? g_strjoin("\n", incoming.text, content->links->str, NULL) : NULL;
    incoming.text = lists_links ? with_links : incoming.text;

    g_auto(TelegramContent) original = telegram_content_of(original_of(message));
    g_autofree char *original_id = telegram_message_id(settings, original_of(message));
    original.body.id = original_id;
    if (original.links->len)
        original.body.text =
            g_string_append(g_string_append_c(original.text, '\n'), original.links->str)->str;
    quote_put_reply(db, chat->id, &incoming, &original.body);
    if (has_companions)
        put_companions(db, chat, &incoming, content);
}

static void put(Db *db, const Chat *chat, const cJSON *who, Incoming incoming)
{
    g_autofree char *sender = telegram_key(json_int(who, "id"));
    g_autofree char *name = telegram_name_of(who);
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
        g_autofree char *key = telegram_key(json_int(message, "chat.id"));
        g_autofree char *name = telegram_name_of(json_get(message, "chat"));
        knock_record(db, TELEGRAM_CHANNEL, key, name, json_int(message, "chat.id") < 0,
                     clock_now());
        return;
    }
    g_autofree char *title = telegram_name_of(json_get(message, "chat"));
    chat_describe(db, chat->id, NULL, title);

    g_autofree char *id = telegram_message_id(settings, message);
    g_autofree char *topic = telegram_topic_of(message);
    g_auto(TelegramContent) content = telegram_content_of(message);
    Incoming incoming = content.body;
    incoming.id = id;
    incoming.topic = topic;
    incoming.album = json_text(message, "media_group_id");
    incoming.sent_at = json_int(message, "date") * SECOND_MS;
    incoming.quoted = json_text(message, "quote.text");
    incoming.is_forwarded = json_get(message, "forward_origin") || json_get(message, "via_bot");
    incoming.is_edited = json_get(message, "edit_date");
    incoming.is_addressed = addresses_bot(message, original_of(message), incoming.text,
                                          telegram_bot_id(settings), bot_name);
    bool is_for_another_bot =
        chat->is_group && !incoming.is_addressed && incoming.text &&
        g_regex_match_simple("^/\\w+@\\w+bot\\b", incoming.text, G_REGEX_CASELESS, 0);
    bool is_stale_edit = incoming.is_edited && incoming.sent_at < clock_now() - MAX_EDIT_AGE_MS;
    if (incoming.kind && !is_for_another_bot && !is_stale_edit)
        put_message(db, settings, chat, message, incoming, &content);
}

static void store_press(Db *db, const cJSON *press)
{
    g_autoptr(Chat) chat = telegram_chat_of(db, json_get(press, "message"));
    g_autofree char *id = g_strconcat("press:", json_text(press, "id"), NULL);
    g_autofree char *button = g_strdup(json_text(press, "data"));
    /* A press has no time, but it came after its question whatever our clock says. */
    int64_t asked_at = json_int(press, "message.date") * SECOND_MS;
    g_autofree char *topic = telegram_topic_of(json_get(press, "message"));
    Incoming incoming = {.id = id, .sent_at = MAX(clock_now(), asked_at), .topic = topic};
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
