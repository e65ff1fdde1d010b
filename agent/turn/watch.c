#include "turn/watch.h"

#include "base/text.h"
#include "documents/web_page.h"
#include "mail/show.h"
#include "mail/watch.h"
#include "net/url.h"
#include "schedule/page_change.h"
#include "store/health.h"
#include "store/reminders.h"
#include "store/variables.h"
#include "tools/shared/mail_tool.h"

/* An API's answer is often one long line, in which a change could not be pointed at. */
static char *comparable_text(const Document *page)
{
    g_autoptr(cJSON) document = json_parse(page->text, -1, NULL);
    return document ? cJSON_Print(document) : g_strdup(page->text);
}

/* The owner approved this very address with the job; web_fetch's guards still hold. */
static char *fetch_text(const Settings *settings, const char *url, GError **error)
{
    FetchRequest request = {.settings = settings, .url = url};
    g_autoptr(Document) page = web_page_read(&request, (PageOptions){.must_be_whole = true}, error);
    return page && (!page->image || fail(error, "it is not text")) ? comparable_text(page) : NULL;
}

static bool store_change(const ToolContext *context, const Reminder *job, const char *text,
                         GError **error)
{
    g_autofree char *before = job_watched_text(context->db, job->id);
    g_autofree char *lines = before ? page_change(before, text, clock_now(), context->zone) : NULL;
    if (before && !lines && !job->is_page_down)
        return false;
    g_autofree char *whole =
        lines ? g_strdup_printf("%s changed (+ new, - gone):\n%s", job->watch_url, lines) : NULL;
    g_autofree char *change = whole ? text_clip_tokens(whole, context->result_tokens) : NULL;
    g_autofree char *host = url_host(job->watch_url);
    g_autofree char *source = g_strconcat("a page of ", host, NULL);
    g_autoptr(Transaction) transaction = db_begin(context->db);
    job_save_watched_text(context->db, job->id, text, change);
    turn_add_taint(context->db, context->turn->id, change ? source : NULL);
    return db_commit(transaction, error) && change;
}

static bool page_has_news(const ToolContext *context, const Reminder *job, GError **error)
{
    g_autofree char *text = fetch_text(context->settings, job->watch_url, error);
    if (!text)
        g_prefix_error(error, "job #%" G_GINT64_FORMAT " cannot check %s: ", job->id,
                       job->watch_url);
    return text && store_change(context, job, text, error);
}

static bool mail_has_news(const ToolContext *context, const Reminder *job, GError **error)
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

bool watch_has_news(const ToolContext *context, GError **error)
{
    g_autoptr(Reminder) job = job_of_turn(context->db, context->turn->id);
    if (job && job->state == REMINDER_CANCELLED)
        return false;
    if (!job || !job->watch_url)
        return true;
    if (variable_int(context->db, VARIABLE_PANIC))
        return false;
    g_autoptr(GError) problem = NULL;
    bool has_news = mail_watch_query(job->watch_url) ? mail_has_news(context, job, &problem)
                                                     : page_has_news(context, job, &problem);
    health_record_watch(context->db, job->id, problem ? problem->message : NULL);
    /* One outage is one notice, however many looks it lasts. */
    if (problem && !job->is_page_down)
        g_propagate_error(error, g_steal_pointer(&problem));
    return has_news;
}
