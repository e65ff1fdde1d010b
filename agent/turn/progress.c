#include "turn/progress.h"

#include "base/text.h"
#include "outbox/reply.h"
#include "store/calls.h"
#include "turn/batch.h"

#define MAX_SUMMARY_BYTES 100

bool progress_tell(Db *db, const Settings *settings, int64_t turn_id)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn_id);
    const Call *latest = NULL;
    for (guint i = 0; i < calls->len; i++)
        latest = call_has_run(calls->pdata[i]) ? calls->pdata[i] : latest;
    if (!latest)
        return false;
    g_autoptr(Transaction) transaction = db_begin(db);
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    g_autoptr(Chat) chat = turn ? chat_get(db, turn->chat_id) : NULL;
    if (!chat || turn->state != TURN_RUNNING || chat->is_local || !batch_expects_reply(db, turn))
        return false;
    g_autofree char *named =
        latest->is_guest ? g_strdup(latest->summary) : chats_label_keys(db, latest->summary);
    g_autofree char *summary = text_one_line(named, MAX_SUMMARY_BYTES);
    g_autofree char *plain = g_strdup_printf("⏳ Still on it. Step %u: %s", calls->len, summary);
    g_autofree char *text = text_as_markdown(plain);
    reply_queue(db, settings, chat, &(OwnMessage){text, turn->taint, turn_id});
    return db_commit(transaction, NULL);
}
