#include "schedule/said_at.h"

#include "base/clock.h"
#include "store/messages.h"

static int64_t said_at(const Message *message)
{
    return message ? message->sent_at : clock_now();
}

int64_t said_at_message(Db *db, int64_t message_id)
{
    g_autoptr(Message) message = message_get(db, message_id);
    return said_at(message);
}

int64_t said_at_turn(Db *db, const Turn *turn)
{
    g_autoptr(GPtrArray) messages = messages_of_turn(db, turn->id);
    return said_at(messages->len ? messages->pdata[messages->len - 1] : NULL);
}
