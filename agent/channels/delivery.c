#include "channels/delivery.h"

#include "base/log.h"
#include "store/messages.h"
#include "store/notices.h"
#include "store/questions.h"

void delivery_succeed(Db *db, const Outgoing *part, const char *external_id, int64_t sent_at,
                      int64_t next_part_at)
{
    outbox_mark_sent(db, part->id, external_id, sent_at, next_part_at);
    if (part->question_id)
        question_mark_delivered(db, part->question_id, sent_at, clock_now());
}

void delivery_fail(Db *db, const Settings *settings, const Chat *chat, const Outgoing *part,
                   const char *problem)
{
    bool is_news = outbox_mark_refused(db, part->id, problem);
    log_error("  not delivered to %s: %s", chat_label(chat), problem);
    if (!is_news)
        return;
    /* A notice that fails in turn must not breed another: /status still shows both. */
    g_autoptr(Message) message = message_get(db, part->message_id);
    bool is_owners = chat_is_owners(chat, settings);
    if (is_owners && message && !message->turn_id && !message->is_scheduled && !part->file)
        return;
    g_autofree char *notice =
        g_strdup_printf("A message to %s was not delivered: %s", chat_label(chat), problem);
    notice_add_about(db, notice, chat->id);
}
