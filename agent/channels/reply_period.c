#include "channels/reply_period.h"

#include "base/clock.h"
#include "channels/channel.h"
#include "store/external_ids.h"
#include "store/leaps.h"
#include "store/variables.h"

#include <inttypes.h>

static char *variable_of(int64_t chat_id)
{
    return g_strdup_printf("window.closed.%" PRId64, chat_id);
}

/* Our clock may be wrong. In doubt the service is tried, since it says so if it is too late. */
static bool may_be_within(Db *db, const Chat *chat, int64_t period_ms)
{
    int64_t now = leaps_steady_time(db, clock_now(), LEAP_SHORT_PATIENCE_MS);
    if (now < chat->watermark + period_ms)
        return true;
    g_autofree char *id = external_last_received(db, chat->id);
    g_autoptr(Message) last = id ? external_message(db, chat->id, id) : NULL;
    return last && now < last->stored_at + period_ms;
}

bool reply_period_is_open(Db *db, const Chat *chat)
{
    int64_t period_ms = channel_of(chat)->reply_period_ms;
    g_autofree char *closed = variable_of(chat->id);
    return !period_ms ||
           (chat->watermark > variable_int(db, closed) && may_be_within(db, chat, period_ms));
}

void reply_period_close(Db *db, int64_t chat_id, int64_t time)
{
    g_autofree char *closed = variable_of(chat_id);
    variable_set_int(db, closed, MAX(time, variable_int(db, closed)));
}
