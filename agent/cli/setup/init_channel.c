#include "cli/setup/init.h"

#include "base/phone.h"
#include "base/setting_lists.h"
#include "base/text.h"
#include "channels/channel.h"

#include <stdio.h>
#include <string.h>

#define TELEGRAM_PREFIX "telegram:"
#define TELEGRAM_USERS "TELEGRAM_ALLOWED_USERS"
#define CLOUD_USERS "WHATSAPP_ALLOWED_NUMBERS"

static char *list_without(const char *name, const char *list, const char *entry)
{
    return entry ? settings_list_edit(name, list, entry, false) : g_strdup(list ? list : "");
}

static bool list_has(const Interview *interview, const char *name, const char *entry)
{
    const char *list = interview_value(interview, name);
    g_autofree char *rest = list_without(name, list, entry);
    return list && !text_is(rest, list);
}

/* Puts `added` first in a list, in place of `removed`; either may be NULL. So a mistyped number
 * loses its rights when it is corrected. Returns whether `added` is new there. */
static bool list_change(Interview *interview, const char *name, const char *removed,
                        const char *added)
{
    bool is_new = added && !list_has(interview, name, added);
    g_autofree char *others = list_without(name, interview_value(interview, name), added);
    g_autofree char *rest = list_without(name, others, removed);
    g_autofree char *list = g_strconcat(added ? added : "", added && *rest ? "," : "", rest, NULL);
    if (is_new || !text_is(rest, others))
        interview_set(interview, name, list);
    return is_new;
}

/* The first owner's phone number, or Telegram id; NULL when there is none. */
static char *first_owner(const Interview *interview, bool on_telegram)
{
    g_auto(GStrv) owners = g_strsplit_set(interview_value(interview, "OWNERS") ?: "", ",;\"", -1);
    for (char **owner = owners; *owner; owner++) {
        g_autofree char *number = phone_key(g_strstrip(*owner));
        if (on_telegram ? g_ascii_strncasecmp(*owner, TELEGRAM_PREFIX, strlen(TELEGRAM_PREFIX)) == 0
                        : number != NULL)
            return g_strdup(*owner + (on_telegram ? strlen(TELEGRAM_PREFIX) : 0));
    }
    return NULL;
}

/* "(555) 010-0001", as dialled at home, would make a stranger in Brazil the owner. */
static char *read_number(const char *typed, GError **error)
{
    if (!settings_check("AUTHORIZED_NUMBERS", typed, error))
        return NULL;
    if (g_regex_match_simple("^\\D*(\\+|00)|^\\d{11,}$", typed, 0, 0))
        return g_strdup(typed);
    fail_as(error, ERROR_USAGE, "write %s with + and its country code", typed);
    return NULL;
}

/* A changed number takes the place of the old one on every list. */
static char *ask_number(Interview *interview, const char *given)
{
    g_autofree char *before = first_owner(interview, false);
    char *owner = interview_ask(
        interview,
        &(Query){"AUTHORIZED_NUMBERS", "Your own phone number, with its country code", before,
                 .given = given, .is_optional = interview_value(interview, "OWNERS"),
                 .read = read_number});
    for (const char *const *name = (const char *[]){"OWNERS", "AUTHORIZED_NUMBERS", CLOUD_USERS, 0};
         *name; name++)
        if (text_is(*name, "OWNERS") || list_has(interview, *name, before))
            list_change(interview, *name, before, owner);
    return owner;
}

static bool ask_whatsapp(Interview *interview, const char *owner, const char *offer,
                         const char *given)
{
    if (!given)
        interview_explain(
            interview,
            "\nIt reaches WhatsApp as a linked device. That is unofficial, and WhatsApp can ban\n"
            "the number for it. Link one of these:\n"
            "  spare  a second number, which you and your friends write to (safer)\n"
            "  own    your own number; you write in your message-yourself chat\n"
            "  none   no number");
    g_autofree char *account =
        interview_ask(interview, &(Query){NULL, "Number to link", offer,
                                          (const char *[]){"spare", "own", "none", NULL}, given});
    if (text_is(account, "none"))
        return list_change(interview, "AUTHORIZED_NUMBERS", owner, NULL);
    interview_tell(interview,
                   text_is(account, "own")
                       ? "When the QR code appears, scan it with your own phone."
                       : "When the QR code appears, scan it with the spare number's phone.");
    return list_change(interview, "AUTHORIZED_NUMBERS", NULL, owner);
}

static void show_code(const char *how)
{
    printf("%s\nWaiting for it...\n", how);
    fflush(stdout);
}

static char *learn_telegram_id(const Interview *interview, GError **error)
{
    g_autoptr(Settings) settings = interview_settings(interview, error);
    g_autofree char *code = text_random_hex(4);
    g_autofree char *key =
        settings ? channel_named("telegram")->await_code(settings, code, show_code, error) : NULL;
    if (key)
        printf("It came from %s, who is now an owner.\n", key);
    return key ? g_strdup(key + strlen(TELEGRAM_PREFIX)) : NULL;
}

/* Asks for the token too, and again if Telegram refuses it. */
static char *ask_telegram_id(Interview *interview, const char *before)
{
    interview_explain(interview, "\nIn Telegram, send /newbot to @BotFather, who makes you a bot.");
    g_autoptr(GError) problem = NULL;
    do {
        g_clear_error(&problem);
        interview_ask_setting(interview,
                              (Query){"TELEGRAM_BOT_TOKEN", "Its token", .is_secret = true});
        g_autofree char *question = g_strconcat("Is your Telegram id still ", before, "?", NULL);
        if (before && interview_confirm(interview, question, true))
            return g_strdup(before);
        char *id = interview_is_asking(interview) ? learn_telegram_id(interview, &problem) : NULL;
        if (id)
            return id;
        if (problem)
            printf("  %s\n", problem->message);
    } while (error_is(problem, ERROR_UNLINKED));
    return interview_ask(interview,
                         &(Query){TELEGRAM_USERS, "Your numeric Telegram id", before,
                                  .is_optional = interview_value(interview, TELEGRAM_USERS)});
}

static bool ask_telegram(Interview *interview)
{
    g_autofree char *before = first_owner(interview, true);
    g_autofree char *id = ask_telegram_id(interview, before);
    g_autofree char *owner_before = before ? settings_normalize(TELEGRAM_USERS, before) : NULL;
    g_autofree char *owner = id ? settings_normalize(TELEGRAM_USERS, id) : NULL;
    list_change(interview, "OWNERS", owner_before, owner);
    return list_change(interview, TELEGRAM_USERS, before, id);
}

static bool ask_cloud_api(Interview *interview, const char *owner)
{
    g_autofree char *random = text_random_hex(16);
    interview_ask_setting(interview, (Query){"WHATSAPP_TOKEN", "Access token", .is_secret = true});
    interview_ask_setting(interview, (Query){"WHATSAPP_PHONE_NUMBER_ID", "Phone number id"});
    interview_ask_setting(interview,
                          (Query){"WHATSAPP_APP_SECRET", "App secret", .is_secret = true});
    if (!interview_value(interview, "WHATSAPP_VERIFY_TOKEN"))
        interview_set(interview, "WHATSAPP_VERIFY_TOKEN", random);
    interview_tell(
        interview,
        "This channel needs `cronclaw serve` and a public HTTPS address that leads to its\n"
        "WEBHOOK_PORT. Give Meta that address, and the WHATSAPP_VERIFY_TOKEN from .env.");
    return list_change(interview, CLOUD_USERS, NULL, owner);
}

static const char *present_channel(const Interview *interview)
{
    if (interview_value(interview, "AUTHORIZED_NUMBERS"))
        return "whatsapp";
    if (interview_value(interview, "TELEGRAM_BOT_TOKEN"))
        return "telegram";
    if (interview_value(interview, "WHATSAPP_TOKEN"))
        return "cloud";
    return interview_value(interview, "ENGINE") ? "terminal" : "whatsapp";
}

static char *choose_channel(Interview *interview, const char *given)
{
    if (!given)
        interview_explain(interview,
                          "Where will you talk to it? Run this again to add another.\n"
                          "  whatsapp  as a linked device, like WhatsApp Web\n"
                          "  telegram  through a bot of your own: the quickest to set up\n"
                          "  cloud     Meta's WhatsApp Cloud API, which needs a public address\n"
                          "  terminal  only here, with `cronclaw chat`");
    return interview_ask(interview,
                         &(Query){NULL, "Channel", present_channel(interview),
                                  (const char *[]){"whatsapp", "telegram", "cloud", "terminal", 0},
                                  given});
}

bool init_channel(Interview *interview, const ChannelFlags *flags)
{
    bool is_implied = !flags->channel && (flags->owner || flags->whatsapp);
    g_autofree char *channel = choose_channel(interview, is_implied ? "whatsapp" : flags->channel);
    bool is_asking = interview_is_asking(interview);
    bool wants_whatsapp = text_is(channel, "whatsapp") || flags->whatsapp;
    /* Without questions, --set may have brought the token of a second channel. */
    bool wants_cloud =
        text_is(channel, "cloud") || (!is_asking && interview_value(interview, "WHATSAPP_TOKEN"));
    g_autofree char *before = first_owner(interview, false);
    bool stays_off = before && !list_has(interview, "AUTHORIZED_NUMBERS", before) &&
                     (is_implied || (!is_asking && !flags->channel));
    g_autofree char *owner =
        wants_whatsapp || wants_cloud || flags->owner ? ask_number(interview, flags->owner) : NULL;

    bool is_new = wants_whatsapp && owner &&
                  ask_whatsapp(interview, owner, stays_off ? "none" : "spare", flags->whatsapp);
    if (wants_cloud)
        is_new |= ask_cloud_api(interview, owner);
    if (text_is(channel, "telegram") ||
        (!is_asking && interview_value(interview, "TELEGRAM_BOT_TOKEN")))
        is_new |= ask_telegram(interview);
    return is_new;
}
