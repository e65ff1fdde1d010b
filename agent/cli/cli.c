#include "cli/cli.h"

#include "base/log.h"
#include "base/run_lock.h"
#include "base/text.h"
#include "channels/channel.h"
#include "channels/markup/markup.h"

#include <stdio.h>

bool cli_parse(const CliCommand *command, const GOptionEntry *entries, int max_arguments, int *argc,
               char ***argv, GError **error)
{
    g_autofree char *program = g_strconcat("cronclaw ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->help);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, argc, argv, &problem))
        return fail_as(error, ERROR_USAGE, "%s; see %s --help", problem->message, program);
    if (*argc - 1 > max_arguments)
        return fail_as(error, ERROR_USAGE, "unexpected \"%s\"; see %s --help",
                       (*argv)[max_arguments + 1], program);
    return true;
}

bool cli_fail_usage(const CliCommand *command, GError **error)
{
    return fail_as(error, ERROR_USAGE, "usage: cronclaw %s %s", command->name, command->usage);
}

bool cli_parse_turn_id(const char *text, int64_t *id, GError **error)
{
    return g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, id, NULL) ||
           fail_as(error, ERROR_USAGE, "\"%s\" is not a run's number; `cronclaw runs` lists them",
                   text);
}

static LogLevel log_level(const Settings *settings)
{
    if (settings->debug || text_is(settings->log_level, "debug"))
        return LOG_DEBUG;
    if (text_is(settings->log_level, "info"))
        return LOG_INFO;
    return text_is(settings->log_level, "warn") ? LOG_WARN : LOG_ERROR;
}

bool home_open_as_is(Home *home, bool echoes_log, GError **error)
{
    g_autofree char *folder = settings_find_home();
    g_autofree char *log_path = g_build_filename(folder, "state", "cronclaw.log", NULL);
    /* Opened first: under cron, the log is the only place to learn of a wrong setting. */
    log_open(log_path, LOG_INFO, echoes_log);
    home->settings = settings_load(folder, error);
    if (!home->settings)
        return false;
    log_open(log_path, log_level(home->settings), echoes_log);
    home->db = db_open(home->settings->state, error);
    return home->db;
}

bool home_apply_lists(const Home *home, GError **error)
{
    if (!run_lock_is_served(home->settings))
        channels_apply_lists(home->db, home->settings);
    return db_check(home->db, error);
}

bool home_open(Home *home, GError **error)
{
    return home_open_as_is(home, false, error) && home_apply_lists(home, error);
}

void home_close(Home *home)
{
    g_clear_pointer(&home->db, db_close);
    g_clear_pointer(&home->settings, settings_free);
}

void cli_print(const char *markdown)
{
    g_auto(GStrv) parts = markup_render(markdown, MARKUP_PLAIN, G_MAXINT);
    for (char **part = parts; *part; part++)
        puts(*part);
}

void cli_say_waiting(void)
{
    puts("Waiting for the running poll to end...");
    fflush(stdout);
}

void cli_choose_model(const char *engine, const char *model)
{
    if (engine)
        g_setenv("ENGINE", engine, true);
    if (model) {
        g_setenv("LLM_MODEL", model, true);
        g_setenv("CLAUDE_MODEL", model, true);
    }
}
