#include "turn/watch_mail.h"

#include "mail/show.h"
#include "mail/watch.h"
#include "tools/shared/mail_tool.h"

bool watch_mail_has_news(const ToolContext *context, const Reminder *job, GError **error)
{
    g_autoptr(Turn) request = turn_get(context->db, job->set_in_turn);
    int64_t since = (request ? request : context->turn)->created_at;
    g_autofree char *mark = job_watched_text(context->db, job->id);
    g_autoptr(Matches) matches =
        mail_tool_check_owner(context, error)
            ? mail_watch_look(context->settings, context->db, mail_watch_query(job->watch_url),
                              context->zone, since, &mark, error)
            : NULL;
    if (!matches) {
        g_prefix_error(error, "job #%" G_GINT64_FORMAT " cannot check your mail: ", job->id);
        return false;
    }
    g_autofree char *list =
        mail_show_list(context->settings, matches, context->zone, context->result_tokens);
    g_autofree char *news = matches->mails->len ? g_strconcat("New mail. ", list, NULL) : NULL;
    g_autoptr(Transaction) transaction = db_begin(context->db);
    job_save_watched_text(context->db, job->id, mark, news);
    turn_add_taint(context->db, context->turn->id, news ? MAIL_TAINT : NULL);
    return db_commit(transaction, error) && news;
}
