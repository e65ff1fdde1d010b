#include "store/topics.h"

#include "base/clock.h"
#include "store/sql.h"
#include "store/turns.h"

#define JUST_NOW_MS (10 * MINUTE_MS)

char *topic_in_hand(Db *db, int64_t chat_id, int64_t turn_id)
{
    /* '' stands for the general part here, so that finding it ends the search. */
    return sql_text(
        db,
        "SELECT nullif(coalesce("
        "(SELECT ifnull(topic, '') FROM messages WHERE turn_id = ?2 AND +chat_id = ?1), "
        "(SELECT ifnull(topic, '') FROM reminders WHERE ?2 AND job_turn = ?2 AND chat_id = ?1), "
        "(SELECT topic FROM (SELECT * FROM messages WHERE chat_id = ?1 ORDER BY id DESC LIMIT 500) "
        "WHERE NOT is_ours AND state NOT IN ('new', 'queued') AND stored_at > ?3 "
        "ORDER BY state = 'running' DESC, id DESC)), '')",
        SQL(INT(chat_id), INT(turn_id), INT(clock_now() - JUST_NOW_MS)));
}

char *topic_at_work(Db *db, int64_t chat_id)
{
    g_autoptr(GPtrArray) turns = turns_open(db, chat_id);
    for (guint i = 0; i < turns->len; i++)
        if (((const Turn *)turns->pdata[i])->state == TURN_RUNNING)
            return topic_in_hand(db, chat_id, ((const Turn *)turns->pdata[i])->id);
    return topic_in_hand(db, chat_id, 0);
}
