#include "mail/providers.h"

#include "base/text.h"
#include "net/url.h"

const MailProvider mail_providers[] = {
    {"gmail", "g(oogle)?mail\\.com", "imaps://imap.gmail.com", "smtps://smtp.gmail.com",
     "Gmail needs an app password: turn on 2-Step Verification, then make one at\n"
     "https://myaccount.google.com/apppasswords",
     .calendar_advice =
         "In Google Calendar's settings, open your calendar and copy its secret address in iCal "
         "format. That is read-only; docs/calendar.md says how to change events too.",
     .keeps_copies = true},
    {"icloud", "(icloud|me|mac)\\.com", "imaps://imap.mail.me.com", "smtp://smtp.mail.me.com:587",
     "iCloud needs an app-specific password, from Sign-In and Security at\n"
     "https://account.apple.com",
     "https://caldav.icloud.com",
     "iCloud needs your Apple Account's address, and an app-specific password from "
     "account.apple.com."},
    {"fastmail", "fastmail\\.(com|fm|net|org)", "imaps://imap.fastmail.com",
     "smtps://smtp.fastmail.com",
     "Fastmail needs an app password, from Settings, Privacy & Security. Its Basic plan has no "
     "IMAP.",
     "https://caldav.fastmail.com",
     "Fastmail needs an app password with access to calendars, from Settings, Privacy & Security."},
    {"outlook", "(outlook|hotmail|live|msn)\\.(com|(com?\\.)?[a-z]{2})",
     "imaps://outlook.office365.com", "smtp://smtp-mail.outlook.com:587",
     "Outlook takes no password, only an OAuth token from a program such as oama or\n"
     "mutt_oauth2.py: see docs/mail.md.",
     .calendar_advice = "In Outlook's settings, under Calendar, Shared calendars, publish your "
                        "calendar and copy the "
                        "ICS link. That is read-only.",
     .needs_token = true, .keeps_copies = true},
    {"yahoo", "yahoo\\.(com|co\\.uk|com\\.[a-z]{2}|[a-z]{2})|ymail\\.com",
     "imaps://imap.mail.yahoo.com", "smtps://smtp.mail.yahoo.com",
     "Yahoo needs an app password, from its Account Security page."},
    {0},
};

const MailProvider *mail_provider_of_address(const char *bare_address)
{
    for (const MailProvider *provider = mail_providers; provider->name; provider++) {
        g_autofree char *pattern = g_strdup_printf("@(%s)$", provider->domains);
        if (g_regex_match_simple(pattern, bare_address, G_REGEX_CASELESS, 0))
            return provider;
    }
    return NULL;
}

const MailProvider *mail_provider_of_server(const char *url)
{
    g_autofree char *host = url ? url_host(url) : NULL;
    for (const MailProvider *provider = mail_providers; provider->name; provider++) {
        g_autofree char *imap = url_host(provider->imap_url), *smtp = url_host(provider->smtp_url);
        if (text_is(host, imap) || text_is(host, smtp))
            return provider;
    }
    return NULL;
}
