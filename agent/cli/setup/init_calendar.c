#include "cli/setup/init.h"

#include "base/text.h"
#include "calendar/account.h"
#include "mail/address.h"
#include "mail/providers.h"

static const MailProvider *provider_of(const Interview *interview, const char *address)
{
    const char *server = interview_value(interview, "IMAP_URL");
    const MailProvider *mail = server ? mail_provider_of_server(server) : NULL;
    return mail || !address ? mail : mail_provider_of_address(address);
}

static char *first_server(const Interview *interview)
{
    const char *typed = interview_value(interview, "CALENDARS");
    g_auto(GStrv) urls = g_strsplit_set(typed ? typed : "", ",; ", -1);
    for (char **url = urls; *url; url++)
        if (**url && !calendar_looks_like_link(*url))
            return g_strdup(*url);
    return NULL;
}

void init_calendar(Interview *interview)
{
    bool has_one = interview_value(interview, "CALENDARS") != NULL;
    if (!interview_confirm(interview, "Should it see your calendar?", has_one))
        return;
    const char *typed = interview_value(interview, "MAIL_ADDRESS");
    g_auto(GStrv) addresses = typed ? mail_addresses_parse(typed, NULL) : NULL;
    const char *address = addresses ? addresses[0] : NULL;
    const MailProvider *provider = has_one ? NULL : provider_of(interview, address);
    if (provider && provider->calendar_advice)
        interview_explain(interview, provider->calendar_advice);

    g_autofree char *before = first_server(interview);
    interview_ask_setting(interview,
                          (Query){"CALENDARS", "Its CalDAV server, or a link to an .ics file",
                                  provider ? provider->caldav_url : NULL});
    g_autofree char *server = first_server(interview);
    /* One account's password must not go to another's server. */
    if (!text_is(before, server)) {
        interview_set(interview, "CALENDAR_USER", NULL);
        interview_set(interview, "CALENDAR_PASSWORD", NULL);
        interview_set(interview, "CALENDAR_TOKEN_COMMAND", NULL);
    }
    if (!server || interview_value(interview, "CALENDAR_TOKEN_COMMAND"))
        return;
    if (provider && text_is(server, provider->caldav_url))
        interview_set(interview, "CALENDAR_PASSWORD", interview_value(interview, "MAIL_PASSWORD"));
    interview_ask_setting(interview,
                          (Query){"CALENDAR_USER", "Its login name", address, .is_optional = true});
    if (interview_value(interview, "CALENDAR_USER"))
        interview_ask_setting(interview,
                              (Query){"CALENDAR_PASSWORD", "Its password", .is_secret = true});
}
