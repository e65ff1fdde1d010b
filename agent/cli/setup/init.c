/* `cronclaw init`: the guided set-up. */
#include "cli/setup/init.h"
#include "base/wake.h"
#include "cli/cli.h"
#include "schedule/zone_names.h"
#include "skills/install.h"
#include "store/notices.h"

#include <stdio.h>
#include <unistd.h>

static char *read_zone(const char *typed, GError **error)
{
    char *name = zone_names_find(typed, NULL);
    if (!name)
        settings_check("TIMEZONE", typed, error);
    return name;
}

static void ask_time_zone(Interview *interview, const char *given)
{
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    const char *name = g_time_zone_get_identifier(local);
    interview_explain(interview, "");
    interview_ask_setting(interview, (Query){"TIMEZONE", "Your time zone",
                                             settings_check("TIMEZONE", name, NULL) ? name : "UTC",
                                             NULL, given, .read = read_zone});
}

static bool queue_welcome(Home *home, GError **error)
{
    if (!home_open_strictly(home, error))
        return false;
    g_autofree char *text =
        g_strconcat("Hello! I am set up. Write as you would to a person. Some things to try:\n"
                    "• start a shopping list: milk, eggs\n"
                    "• remind me on the first Friday of each month to pay the rent\n",
                    home->settings->imap_url ? "• is there any new mail?\n" : "",
                    *home->settings->calendars ? "• what is on tomorrow?\n" : "",
                    "• send me a photo, a PDF or a spreadsheet, and ask about it\n"
                    "/undo takes back my last change, and /help lists the other commands.",
                    NULL);
    notice_add(home->db, text, NULL);
    wake_all(home->settings->state);
    puts("As soon as it runs, your phone gets a message with some things to try.");
    return true;
}

static void print_next_steps(const Settings *settings)
{
    bool has_browser = *settings->authorized_numbers;
    if (!has_browser && !settings->telegram_bot_token && !settings->whatsapp_token) {
        puts("Next: `cronclaw chat`.");
        return;
    }
    printf("Next: %s`cronclaw cron install%s` and `cronclaw doctor --live`.\n",
           has_browser ? "`cronclaw auth`, " : "", settings->whatsapp_token ? " --stay" : "");
    if (has_browser && !settings->whatsapp_token)
        puts(
            "A poll each minute logs in to WhatsApp 1,440 times a day. With `cron install --stay`\n"
            "it keeps running instead: one login and instant answers, for some 300 MiB of memory.");
}

static struct {
    ChannelFlags reach;
    char *engine, *model, *timezone;
    GStrv assignments;
    gboolean takes_defaults;
} flags;

static const GOptionEntry options[] = {
    {"channel", 0, 0, G_OPTION_ARG_STRING, &flags.reach.channel, "Where you will talk to it",
     "whatsapp|telegram|cloud|terminal"},
    {"owner", 0, 0, G_OPTION_ARG_STRING, &flags.reach.owner, "Your phone number", "NUMBER"},
    {"whatsapp", 0, 0, G_OPTION_ARG_STRING, &flags.reach.whatsapp, "The number to link",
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

static bool run(Home *opened, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autofree char *home = settings_find_home();
    g_autoptr(Interview) interview = interview_new(home, flags.takes_defaults, error);
    if (!interview)
        return false;
    interview_assign(interview, flags.assignments);
    interview_explain(
        interview, "Enter takes the value in brackets. Nothing is saved before the last answer.\n");
    bool has_new_chat = init_channel(interview, &flags.reach);
    init_model(interview, home, flags.engine, flags.model);
    ask_time_zone(interview, flags.timezone);
    init_mail(interview);
    init_calendar(interview);
    if (!interview_save(interview, error)) {
        g_prefix_error(error, "nothing was changed: ");
        return false;
    }
    printf("\nSaved %s/.env, which describes the other settings too.\n", home);
    /* What was not asked about may still be wrong. */
    g_autoptr(Settings) settings = settings_load(home, error);
    /* Or the first skill that they write by hand would displace the built-in ones. */
    if (!settings || !skills_make_folder(settings, error))
        return false;
    init_try_model(interview, settings, !flags.takes_defaults && isatty(STDIN_FILENO));
    print_next_steps(settings);
    return !has_new_chat || flags.takes_defaults || queue_welcome(opened, error);
}

const CliCommand init_cli = {"init", NULL, "Set up, or change the set-up, by answering questions",
                             run, .options = options};
