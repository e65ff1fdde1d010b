#include "cli/setup/init.h"

#include "base/text.h"
#include "mail/address.h"
#include "mail/providers.h"

#include <string.h>

#define OTHER "other"

/* A domain of one's own is often hosted by one of the same providers. */
static const MailProvider *ask_provider(Interview *interview)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* First, so that "o" is not taken for Outlook. */
    g_strv_builder_add(builder, OTHER);
    for (const MailProvider *provider = mail_providers; provider->name; provider++)
        g_strv_builder_add(builder, provider->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *name = interview_ask(
        interview, &(Query){NULL, "Who hosts it?", OTHER, (const char *const *)names});
    for (const MailProvider *provider = mail_providers; provider->name; provider++)
        if (text_is(provider->name, name))
            return provider;
    return NULL;
}

static void ask_servers(Interview *interview, const char *address)
{
    const char *domain = strchr(address, '@') + 1;
    g_autofree char *imap = g_strconcat("imaps://imap.", domain, NULL);
    g_autofree char *smtp = g_strconcat("smtps://smtp.", domain, NULL);
    interview_ask_setting(interview, (Query){"IMAP_URL", "Its IMAP server", imap});
    interview_ask_setting(interview, (Query){"SMTP_URL", "Its SMTP server", smtp});
}

static void ask_login(Interview *interview, const MailProvider *provider)
{
    if (provider)
        interview_explain(interview, provider->advice);
    if ((provider && provider->needs_token) || interview_value(interview, "MAIL_TOKEN_COMMAND"))
        interview_ask_setting(interview,
                              (Query){"MAIL_TOKEN_COMMAND", "The command that prints a token"});
    else
        interview_ask_setting(interview,
                              (Query){"MAIL_PASSWORD", "Its password", .is_secret = true});
}

static char *bare_address(const Interview *interview)
{
    const char *typed = interview_value(interview, "MAIL_ADDRESS");
    g_auto(GStrv) addresses = typed ? mail_addresses_parse(typed, NULL) : NULL;
    return addresses ? g_strdup(addresses[0]) : NULL;
}

void init_mail(Interview *interview)
{
    g_autofree char *before = bare_address(interview);
    interview_ask_setting(interview, (Query){"MAIL_ADDRESS",
                                             "Your e-mail address, if it should handle your mail",
                                             .is_optional = true});
    g_autofree char *address = bare_address(interview);
    if (!address)
        return;
    /* One account's password must not go to another's server. */
    static const char *const of_account[] = {"IMAP_URL", "SMTP_URL", "MAIL_USER", "MAIL_PASSWORD",
                                             "MAIL_TOKEN_COMMAND"};
    for (size_t i = 0; before && !text_is(before, address) && i < G_N_ELEMENTS(of_account); i++)
        interview_set(interview, of_account[i], NULL);

    const char *server = interview_value(interview, "IMAP_URL");
    const MailProvider *provider =
        server ? mail_provider_of_server(server) : mail_provider_of_address(address);
    if (!server && !provider && !(provider = ask_provider(interview)))
        ask_servers(interview, address);
    if (!server && provider) {
        interview_set(interview, "IMAP_URL", provider->imap_url);
        interview_set(interview, "SMTP_URL", provider->smtp_url);
    }
    ask_login(interview, provider);
}
