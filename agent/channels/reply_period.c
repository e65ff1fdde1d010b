#include "channels/reply_period.h"

#include "base/clock.h"
#include "channels/channel.h"
#include "store/variables.h"

#include <inttypes.h>

static char *variable_of(int64_t chat_id)
{
    return g_strdup_printf("window.closed.%" PRId64, chat_id);
}

bool reply_period_is_open(Db *db, const Chat *chat)
{
    int64_t reply_period_ms = channel_of(chat)->reply_period_ms;
    g_autofree char *closed = variable_of(chat->id);
    return !reply_period_ms || (clock_now() < chat->watermark + reply_period_ms &&
                                chat->watermark > variable_int(db, closed));
}

void reply_period_close(Db *db, int64_t chat_id, int64_t time)
{
    g_autofree char *closed = variable_of(chat_id);
    variable_set_int(db, closed, MAX(time, variable_int(db, closed)));
}
