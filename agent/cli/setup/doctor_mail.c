#include "cli/setup/doctor.h"

#include "mail/mailbox.h"
#include "mail/providers.h"
#include "mail/server.h"

static void say_failure(Doctor *doctor, const GError *problem)
{
    const MailProvider *provider = mail_provider_of_server(doctor->settings->imap_url);
    bool has_advice = provider && error_is(problem, ERROR_UNLINKED);
    doctor_say(doctor, FINDING_FAILURE, "%s. %s", problem->message,
               has_advice ? provider->advice : "See docs/mail.md");
}

void doctor_check_mail(Doctor *doctor)
{
    const Settings *settings = doctor->settings;
    if (!mail_is_set_up(settings)) {
        if (settings->mail_address)
            doctor_say(doctor, FINDING_WARNING,
                       "MAIL_ADDRESS has no IMAP_URL; `cronclaw init` finds the servers");
        return;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(Mailbox) mailbox = mailbox_open(settings, doctor->db, &problem);
    if (mailbox)
        doctor_say(doctor, FINDING_OK, "logged in to %s, which has %u folders", settings->imap_url,
                   mailbox->folders->len);
    else
        say_failure(doctor, problem);
    if (!settings->smtp_url)
        return;
    g_clear_error(&problem);
    g_autoptr(MailServer) sender = mail_server_log_in(settings, doctor->db, SERVER_SMTP, &problem);
    if (sender)
        doctor_say(doctor, FINDING_OK, "logged in to %s", settings->smtp_url);
    else
        say_failure(doctor, problem);
}
