#include "mail/send.h"

#include "base/text.h"
#include "mail/address.h"
#include "mail/mailbox.h"
#include "mail/providers.h"
#include "mail/server.h"
#include "store/health.h"

#include <string.h>

/* If one recipient is refused, nobody gets it. */
static MailOutcome submit(MailServer *server, GStrv to, const char *mail, GError **error)
{
    g_autofree char *from = mail_own_address(server->settings);
    struct curl_slist *recipients = NULL;
    for (; *to; to++)
        recipients = curl_slist_append(recipients, *to);
    FILE *upload = fmemopen((char *)mail, strlen(mail), "r");
    curl_easy_setopt(server->curl, CURLOPT_MAIL_FROM, from);
    curl_easy_setopt(server->curl, CURLOPT_MAIL_RCPT, recipients);
    curl_easy_setopt(server->curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(server->curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)strlen(mail));
    curl_easy_setopt(server->curl, CURLOPT_READDATA, upload);
    bool is_sent = mail_server_perform(server, error);
    bool may_have_gone = fgetc(upload) == EOF && !server->refusal;
    fclose(upload);
    curl_slist_free_all(recipients);
    return is_sent ? MAIL_SENT : may_have_gone ? MAIL_IN_DOUBT : MAIL_NOT_SENT;
}

/* Opening the mailbox puts the copy in Sent. If that fails, the next opening does. */
static void file_afterwards(const Settings *settings, Db *db, int64_t answered_id)
{
    g_autoptr(Mailbox) mailbox = mailbox_open(settings, db, NULL);
    g_autoptr(Mail) answered =
        mailbox && answered_id ? mailbox_find(mailbox, answered_id, true, NULL) : NULL;
    if (answered)
        imap_set_flag(mailbox->imap, answered->facts->uid, IMAP_ANSWERED, true, NULL);
}

static char *new_message_id(const Settings *settings)
{
    g_autofree char *random = text_random_hex(16);
    g_autofree char *own = mail_own_address(settings);
    return g_strconcat(random, strchr(own, '@'), NULL);
}

MailOutcome mail_send(const Settings *settings, Db *db, int64_t turn_id, const MailDraft *draft,
                      GTimeZone *zone, GError **error)
{
    g_autofree char *recipients = g_strjoinv(", ", draft->to);
    if (mail_send_is_in_doubt(db, turn_id, recipients)) {
        fail(error, "an earlier mail to them may have gone, so only the owner can ask for another");
        return MAIL_NOT_SENT;
    }
    g_autofree char *message_id = new_message_id(settings);
    g_autofree char *mail = mail_draft_render(draft, settings, message_id, zone);
    mail_send_begin(db, message_id, turn_id, recipients);
    if (!db_check(db, error))
        return MAIL_NOT_SENT;

    g_autoptr(GError) problem = NULL;
    g_autoptr(MailServer) server = mail_server_new(settings, SERVER_SMTP, &problem);
    MailOutcome outcome = server ? submit(server, draft->to, mail, &problem) : MAIL_NOT_SENT;
    const MailProvider *provider = mail_provider_of_server(settings->smtp_url);
    if (outcome == MAIL_SENT && !(provider && provider->keeps_copies))
        mail_send_keep_copy(db, message_id, mail);
    else if (outcome != MAIL_IN_DOUBT)
        mail_send_forget(db, message_id);
    /* A server that refuses one mail is healthy. */
    bool is_healthy = server && server->refusal && !error_is(problem, ERROR_UNLINKED);
    health_record_use(db, HEALTH_SMTP, is_healthy || !problem ? NULL : problem->message);
    if (outcome == MAIL_SENT)
        file_afterwards(settings, db, draft->answers);
    else
        g_propagate_error(error, g_steal_pointer(&problem));
    return outcome;
}
