/* `cronclaw init`: the guided set-up. */
#include "base/phone.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/setup/init_calendar.h"
#include "cli/setup/init_mail.h"
#include "cli/setup/init_model.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TELEGRAM_PREFIX "telegram:"

extern const CliCommand init_cli;

/* What makes two spellings of a list's entry the same. */
static char *key_of(const char *entry)
{
    char *key = phone_key(entry);
    return key ? key : g_ascii_strdown(entry, -1);
}

static GStrv entries_of(const char *list)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) pieces = g_strsplit_set(list ? list : "", ",;\"", -1);
    for (char **piece = pieces; *piece; piece++)
        if (*g_strstrip(*piece))
            g_strv_builder_add(builder, *piece);
    return g_strv_builder_end(builder);
}

static bool is_same_entry(const char *entry, const char *other)
{
    g_autofree char *key = key_of(entry), *other_key = other ? key_of(other) : NULL;
    return text_is(key, other_key);
}

static bool list_has(const Interview *interview, const char *name, const char *wanted)
{
    g_auto(GStrv) entries = entries_of(interview_value(interview, name));
    for (char **entry = entries; *entry; entry++)
        if (is_same_entry(*entry, wanted))
            return true;
    return false;
}

/* Puts the entries of `added` first in a list, in place of `removed`; either may be NULL.
 * So a mistyped number loses its rights when it is corrected. */
static void list_change(Interview *interview, const char *name, const char *removed,
                        const char *added)
{
    bool is_in_step =
        added ? list_has(interview, name, added) && (!removed || is_same_entry(added, removed))
              : !list_has(interview, name, removed);
    if (is_in_step)
        return;
    g_autoptr(GString) list = g_string_new(added);
    g_auto(GStrv) entries = entries_of(interview_value(interview, name));
    for (char **entry = entries; *entry; entry++)
        if (!is_same_entry(*entry, removed) && !is_same_entry(*entry, added))
            g_string_append_printf(list, "%s%s", list->len ? "," : "", *entry);
    interview_set(interview, name, list->str);
}

/* The first owner's phone number, or Telegram id; NULL when there is none. */
static char *first_owner(const Interview *interview, bool on_telegram)
{
    g_auto(GStrv) owners = entries_of(interview_value(interview, "OWNERS"));
    for (char **owner = owners; *owner; owner++) {
        g_autofree char *number = phone_key(*owner), *key = key_of(*owner);
        if (on_telegram ? g_str_has_prefix(key, TELEGRAM_PREFIX) : number != NULL)
            return g_strdup(*owner + (on_telegram ? strlen(TELEGRAM_PREFIX) : 0));
    }
    return NULL;
}

static void ask_whatsapp(Interview *interview, const char *before, const char *owner,
                         const char *given)
{
    interview_explain(
        interview,
        "\nIt reaches WhatsApp as a linked device. That is unofficial, and WhatsApp can ban\n"
        "the number for it. Link one of these:\n"
        "  spare  a second number, which you and your friends write to (safer)\n"
        "  own    your own number; you write in your message-yourself chat\n"
        "  none   no number: only Telegram, the Cloud API or the terminal");
    bool was_off = before && !list_has(interview, "AUTHORIZED_NUMBERS", before);
    g_autofree char *account =
        interview_ask(interview, &(Query){NULL, "Number to link", was_off ? "none" : "spare",
                                          (const char *[]){"spare", "own", "none", NULL}, given});
    list_change(interview, "AUTHORIZED_NUMBERS", before, text_is(account, "none") ? NULL : owner);
    if (text_is(account, "own"))
        interview_tell(interview, "When the QR code appears, scan it with your own phone.");
    else if (text_is(account, "spare"))
        interview_tell(interview,
                       "When the QR code appears, scan it with the spare number's phone.");
}

static void ask_time_zone(Interview *interview, const char *given)
{
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    const char *name = g_time_zone_get_identifier(local);
    interview_explain(interview, "");
    interview_ask_setting(interview, (Query){"TIMEZONE", "Your time zone",
                                             settings_check("TIMEZONE", name, NULL) ? name : "UTC",
                                             NULL, given});
}

static char *as_telegram_owner(const char *id)
{
    return id ? g_strconcat(strchr(id, ':') ? "" : TELEGRAM_PREFIX, id, NULL) : NULL;
}

static void ask_telegram(Interview *interview)
{
    if (!interview_confirm(interview, "Set up a Telegram bot?",
                           interview_value(interview, "TELEGRAM_BOT_TOKEN")))
        return;
    interview_ask_setting(
        interview, (Query){"TELEGRAM_BOT_TOKEN", "Its token, from @BotFather", .is_secret = true});
    g_autofree char *before = first_owner(interview, true);
    g_autofree char *id = interview_ask(
        interview, &(Query){"TELEGRAM_ALLOWED_USERS", "Your numeric Telegram id", before,
                            .is_optional = interview_value(interview, "TELEGRAM_ALLOWED_USERS")});
    g_autofree char *owner_before = as_telegram_owner(before), *owner = as_telegram_owner(id);
    list_change(interview, "TELEGRAM_ALLOWED_USERS", before, id);
    list_change(interview, "OWNERS", owner_before, owner);
}

static void ask_cloud_api(Interview *interview, const char *before, const char *owner)
{
    bool is_wanted = interview_confirm(interview, "Set up Meta's WhatsApp Cloud API?",
                                       interview_value(interview, "WHATSAPP_TOKEN"));
    if (is_wanted || list_has(interview, "WHATSAPP_ALLOWED_NUMBERS", before))
        list_change(interview, "WHATSAPP_ALLOWED_NUMBERS", before, owner);
    if (!is_wanted)
        return;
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
}

typedef struct {
    char *owner, *whatsapp, *engine, *model, *timezone;
    GStrv assignments;
    gboolean takes_defaults;
} Flags;

static void flags_clear(Flags *flags)
{
    g_free(flags->owner);
    g_free(flags->whatsapp);
    g_free(flags->engine);
    g_free(flags->model);
    g_free(flags->timezone);
    g_strfreev(flags->assignments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static void conduct(Interview *interview, const char *home, const Flags *flags)
{
    g_autofree char *before = first_owner(interview, false);
    interview_explain(
        interview, "Enter takes the value in brackets. Nothing is saved before the last answer.\n");
    g_autofree char *owner = interview_ask(
        interview,
        &(Query){"AUTHORIZED_NUMBERS", "Your own phone number, with its country code", before,
                 .given = flags->owner, .is_optional = interview_value(interview, "OWNERS")});
    list_change(interview, "OWNERS", before, owner);
    if (owner)
        ask_whatsapp(interview, before, owner, flags->whatsapp);
    init_model(interview, home, flags->engine, flags->model);
    ask_time_zone(interview, flags->timezone);
    ask_telegram(interview);
    ask_cloud_api(interview, before, owner);
    init_mail(interview);
    init_calendar(interview);
}

static bool run(int argc, char **argv, GError **error)
{
    g_auto(Flags) flags = {0};
    const GOptionEntry options[] = {
        {"owner", 0, 0, G_OPTION_ARG_STRING, &flags.owner, "Your phone number", "NUMBER"},
        {"whatsapp", 0, 0, G_OPTION_ARG_STRING, &flags.whatsapp, "The number to link",
         "spare|own|none"},
        {"engine", 0, 0, G_OPTION_ARG_STRING, &flags.engine, "The engine", "claude|openai"},
        {"model", 0, 0, G_OPTION_ARG_STRING, &flags.model, "Its model", "NAME"},
        {"timezone", 0, 0, G_OPTION_ARG_STRING, &flags.timezone, "Such as Europe/Lisbon", "ZONE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.assignments,
         "Any other setting; may be repeated", "NAME=VALUE"},
        {"yes", 'y', 0, G_OPTION_ARG_NONE, &flags.takes_defaults,
         "Ask nothing: keep the present values, else the defaults"},
        {0},
    };
    if (!cli_parse(&init_cli, options, 0, &argc, &argv, error))
        return false;
    g_autofree char *home = settings_find_home();
    g_autoptr(Interview) interview = interview_new(home, flags.takes_defaults, error);
    if (!interview)
        return false;
    interview_assign(interview, flags.assignments);
    conduct(interview, home, &flags);
    if (!interview_save(interview, error)) {
        g_prefix_error(error, "nothing was changed: ");
        return false;
    }
    printf("\nSaved %s/.env, which describes the other settings too.\n", home);
    /* What was not asked about may still be wrong. */
    g_autoptr(Settings) settings = settings_load(home, error);
    if (settings)
        init_try_model(interview, settings, !flags.takes_defaults && isatty(STDIN_FILENO));
    if (settings)
        printf("Next: %s`cronclaw cron install` and `cronclaw doctor --live`.\n",
               *settings->authorized_numbers ? "`cronclaw auth`, " : "");
    return settings;
}

const CliCommand init_cli = {"init", NULL, "Set up, or change the set-up, by answering questions",
                             run};
