#include "inbox/spoken.h"

#include "base/text.h"
#include "outbox/reply.h"
#include "turn/attachments.h"

bool spoken_may_answer(const Message *message, const Question *question)
{
    return question && !text_is(question->kind, "offer") && text_is(message->kind, "voice") &&
           !message->taint && !*message->text;
}

bool spoken_hear(Db *db, const Settings *settings, const Message *message, GError **error)
{
    bool is_heard = attachments_hear(db, settings, message);
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Message) stored = message_get(db, message->id);
    g_autoptr(Chat) chat = chat_get(db, message->chat_id);
    /* It may have been stopped or deleted meanwhile. */
    if (!chat || !stored || stored->state != MESSAGE_RUNNING)
        return db_commit(transaction, error);
    if (is_heard)
        message_set_state(db, message->id, MESSAGE_NEW);
    else {
        message_finish(db, message->id, "a voice note that was not understood", false);
        g_autofree char *apology = attachments_apology(settings, false);
        reply_say(db, settings, chat, apology);
    }
    return db_commit(transaction, error);
}
