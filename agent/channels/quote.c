#include "channels/quote.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/external_ids.h"

#define FILE_SUFFIX ":quoted"

bool quote_takes_companion(Db *db, int64_t chat_id, const Incoming *message)
{
    g_autoptr(Message) known = external_message(db, chat_id, message->id);
    return !message->answers && !(message->text && *message->text == '/') &&
           !(known && known->state == MESSAGE_DONE);
}

Incoming quote_companion(const Incoming *message, const char *id, const Incoming *content)
{
    return (Incoming){.id = id,
                      .sent_at = message->sent_at,
                      .expires_at = message->expires_at,
                      .sender = message->sender,
                      .sender_name = message->sender_name,
                      .is_forwarded = message->is_forwarded,
                      .is_addressed = message->is_addressed,
                      .topic = message->topic,
                      .album = message->album,
                      .kind = content->kind,
                      .media_ref = content->media_ref,
                      .media_type = content->media_type,
                      .media_name = content->media_name,
                      .media_size = content->media_size};
}

bool quote_put_reply(Db *db, int64_t chat_id, const Incoming *reply, const Incoming *original)
{
    Incoming shown = *reply;
    shown.quoted = reply->quoted || !original ? reply->quoted : original->text;
    if (!original || !original->media_ref)
        return inbox_put(db, chat_id, &shown, clock_now());

    g_autoptr(Message) known = external_message(db, chat_id, original->id);
    bool is_sound = text_is(original->kind, "voice") || text_is(original->kind, "audio");
    bool is_heard = known && is_sound && *known->text;
    bool is_in_view =
        known && known->state != MESSAGE_DONE && known->is_addressed >= reply->is_addressed;
    const char *words = is_heard ? known->text : shown.quoted;
    g_autofree char *quoted =
        g_strdup_printf("[the %s above]%s%s", original->kind, words ? " " : "", words ? words : "");
    shown.quoted = quoted;
    if (!is_heard && !is_in_view && !reply->is_edited &&
        quote_takes_companion(db, chat_id, reply)) {
        g_autofree char *id = g_strconcat(reply->id, FILE_SUFFIX, NULL);
        Incoming file = quote_companion(reply, id, original);
        file.is_forwarded = true;
        inbox_put(db, chat_id, &file, clock_now());
    }
    return inbox_put(db, chat_id, &shown, clock_now());
}

bool quote_put_reply_to(Db *db, int64_t chat_id, const Incoming *reply, const char *original_id)
{
    g_autoptr(Message) known =
        original_id && !reply->answers ? external_message(db, chat_id, original_id) : NULL;
    g_autoptr(Message) stored = known ? external_message(db, chat_id, reply->id) : NULL;
    /* A reply that is read again must not bring its file a second time, or too late. */
    if (!known || !known->media_ref || (stored && !text_is(stored->kind, "encrypted")))
        return quote_put_reply(db, chat_id, reply, NULL);
    Incoming shown = *reply;
    shown.quoted = *known->text ? known->text : NULL;
    Incoming original = {.id = original_id,
                         .kind = known->kind,
                         .media_ref = known->media_ref,
                         .media_type = known->media_type,
                         .media_name = known->media_name};
    return quote_put_reply(db, chat_id, &shown, &original);
}

void quote_delete_reply(Db *db, int64_t chat_id, const char *id)
{
    g_autofree char *file_id = g_strconcat(id, FILE_SUFFIX, NULL);
    inbox_delete(db, chat_id, id);
    inbox_delete(db, chat_id, file_id);
}
