#include "turn/batch.h"

#include "base/text.h"
#include "store/messages.h"
#include "turn/compose.h"

#define MAX_MESSAGES 200
#define MAX_FILES 10
#define MESSAGE_FRAME_TOKENS 32

typedef struct {
    size_t messages, tokens, files;
} Load;

static void add(Load *load, const Message *message)
{
    load->messages++;
    load->tokens += text_tokens(message->text) +
                    text_tokens(message->quoted ? message->quoted : "") + MESSAGE_FRAME_TOKENS;
    load->files += message->media_ref != NULL;
}

/* An album is never split, so it starts only where a whole one has room. */
static bool fits(const Load *load, size_t max_tokens, const Message *message, const Message *last)
{
    if (message->album && text_is(message->album, last->album))
        return true;
    return load->tokens <= max_tokens && load->files <= (message->album ? 1 : MAX_FILES);
}

guint batch_fill(Db *db, const Settings *settings, int64_t chat_id, int64_t turn_id)
{
    g_autoptr(GPtrArray) taken = messages_of_turn(db, turn_id);
    g_autoptr(GPtrArray) queued = messages_in_state(db, chat_id, MESSAGE_QUEUED, MAX_MESSAGES);
    size_t max_tokens = compose_request_tokens(db, settings);
    Load load = {0};
    for (guint i = 0; i < taken->len; i++)
        add(&load, taken->pdata[i]);
    const Message *last = taken->len ? taken->pdata[taken->len - 1] : NULL;
    guint count = 0;
    ARRAY_EACH (const Message, message, queued) {
        /* A turn has one reply, which goes to one topic. */
        if (last && !text_is(message->topic, last->topic))
            continue;
        add(&load, message);
        if (last && !fits(&load, max_tokens, message, last))
            break;
        message_give_to_turn(db, message->id, turn_id);
        last = message;
        count++;
    }
    return count;
}

bool batch_expects_reply(Db *db, const Turn *turn)
{
    g_autoptr(Chat) chat = chat_get(db, turn->chat_id);
    g_autoptr(GPtrArray) messages = messages_of_turn(db, turn->id);
    for (guint i = 0; chat && i < messages->len; i++)
        if (!chat->is_group || ((Message *)messages->pdata[i])->is_addressed)
            return true;
    return false;
}
