#include "poll/restored.h"

#include "base/clock.h"
#include "base/text.h"
#include "channels/delivery.h"
#include "outbox/reply.h"
#include "schedule/schedule.h"
#include "store/notices.h"
#include "store/people.h"
#include "store/restore.h"
#include "store/zone.h"

static bool has_a_service(const Settings *settings)
{
    for (const ChannelOps *const *ops = channels; *ops; ops++)
        if (!(*ops)->is_local && channel_is_set_up(*ops, settings))
            return true;
    return false;
}

/* Those that the chat set. It gets one list of them, in case they did not come. */
static void pass_over_reminders(Db *db, const Settings *settings, const Chat *chat,
                                int64_t restored_at)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autoptr(GPtrArray) pending = reminders_pending(db, 0);
    g_autoptr(GString) list = g_string_new(NULL);
    ARRAY_EACH (Reminder, reminder, pending) {
        int64_t setter = reminder->from_chat_id ? reminder->from_chat_id : reminder->chat_id;
        if (setter != chat->id || reminder->due_at >= restored_at)
            continue;
        g_autofree char *line = schedule_describe(reminder, zone);
        text_append_bullet(list, "%s%s", line, reminder->from_chat_id ? " (for someone else)" : "");
        schedule_advance(db, reminder, zone, restored_at);
    }
    g_autofree char *text = g_strconcat(
        "These fell due before I was restored from a copy. I cannot tell if they came, so I have "
        "passed them over:\n\n",
        list->str, NULL);
    g_autoptr(GPtrArray) people = people_list(db, settings);
    const Chat *phone =
        chat->is_local && people->len ? person_phone(people->pdata[0], settings) : NULL;
    if (list->len)
        reply_say(db, settings, phone ? phone : chat, text);
}

/* A channel with send keys finds an earlier copy by itself. Elsewhere only an owner, who is told of
 * the restore, can make sense of a second one. */
static void give_up_doubtful_parts(Db *db, const Settings *settings)
{
    g_auto(GStrv) keys = restore_doubtful_parts(db);
    for (char **key = keys; *key; key++) {
        g_autoptr(Outgoing) part = outbox_find(db, *key);
        g_autoptr(Chat) chat = part ? chat_get(db, part->chat_id) : NULL;
        if (chat && !chat_is_owners(chat, settings) && !channel_of(chat)->new_send_key)
            delivery_fail(db, settings, chat, part, part->problem);
    }
}

void restored_settle(Db *db, const Settings *settings, const ChannelOps *ops, int64_t clock_lead_ms)
{
    if (!restore_is_undated(db) || (ops->is_local && has_a_service(settings)))
        return;
    g_autoptr(Transaction) transaction = db_begin(db);
    if (!restore_is_undated(db))
        return;
    int64_t restored_at = restore_date(db, clock_now() + clock_lead_ms);
    notice_add(db,
               "I was restored from an earlier copy, and know nothing of what came after it. So "
               "that nothing happens twice, I act on no message or job from before the restore. "
               "If you are still waiting for something, please ask again.",
               NULL);
    g_autoptr(GPtrArray) chats = chats_allowed(db, NULL);
    for (guint i = 0; i < chats->len; i++)
        pass_over_reminders(db, settings, chats->pdata[i], restored_at);
    give_up_doubtful_parts(db, settings);
    db_commit(transaction, NULL);
}
