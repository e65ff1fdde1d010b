#include "outbox/divert.h"

#include "base/text.h"
#include "channels/channel.h"
#include "outbox/reply.h"
#include "store/health.h"
#include "store/people.h"

#define HELD "held until they write again: the service takes replies for only a day"
#define HELD_AND_TOLD HELD " (told on another channel)"

/* Of the same person, never of another owner. */
static Chat *other_chat(Db *db, const Settings *settings, const Chat *chat)
{
    g_autoptr(GPtrArray) chats = person_chats(db, settings, chat);
    for (guint i = 0; i < chats->len; i++) {
        const Chat *other = chats->pdata[i];
        g_autoptr(Health) health = health_get(db, other->channel);
        if (!health->problem && !text_is(other->channel, chat->channel) && !other->is_local &&
            !chat_is_listen_only(other, settings))
            return g_ptr_array_steal_index(chats, i);
    }
    return NULL;
}

static void move(Db *db, const Settings *settings, const Outgoing *last, const Chat *to)
{
    g_autoptr(Message) message = message_get(db, last->message_id);
    if (!message)
        return;
    if (last->file)
        reply_send_file(db, settings, to, last->file, last->file_name, message->text);
    else
        reply_queue(db, settings, to,
                    &(OwnMessage){.text = message->text,
                                  .taint = message->taint,
                                  .in_history = message->in_history,
                                  .is_scheduled = message->is_scheduled});
    outbox_cancel_message(db, message->id);
}

bool divert_waiting(Db *db, const Settings *settings, const Chat *chat)
{
    bool has_queued = false;
    g_autoptr(Chat) other = other_chat(db, settings, chat);
    g_autoptr(GPtrArray) waiting = outbox_last_parts(db, chat->id);
    g_autofree char *pointer =
        g_strdup_printf("I have a question for you on %s. Write anything there to get it.",
                        channel_of(chat)->title);
    ARRAY_EACH (const Outgoing, last, waiting) {
        if (text_is(last->problem, HELD_AND_TOLD) || (!other && text_is(last->problem, HELD)))
            continue;
        outbox_mark_retry(db, last->id, other ? HELD_AND_TOLD : HELD, false, 0, 0);
        has_queued |= other != NULL;
        if (other && last->question_id) /* It can be answered only in its own chat. */
            reply_say(db, settings, other, pointer);
        else if (other)
            move(db, settings, last, other);
    }
    return has_queued;
}
