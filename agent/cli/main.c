#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "cli/cli.h"
#include "tools/toolbox.h"

#include <locale.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>

#define EXIT_USAGE 2

static const CliCommand *const cli_commands[] = {
#define CLI_COMMAND(name) &name##_cli,
#include "cli/commands.def"
};

static void print_help(FILE *to)
{
    fputs("cronclaw: a personal AI agent on WhatsApp and Telegram.\n\n"
          "Usage: cronclaw COMMAND [--help]\n\n",
          to);
    for (size_t i = 0; i < G_N_ELEMENTS(cli_commands); i++)
        if (cli_commands[i]->help)
            fprintf(to, "  %-10s %s\n", cli_commands[i]->name, cli_commands[i]->help);
    g_autofree char *home = settings_find_home();
    fprintf(to, "\nSettings and state are in %s (set CRONCLAW_HOME to change that).\n", home);
}

/* A hidden command without options gets its arguments as they are, as they may be a program's. */
static bool parse(const CliCommand *command, int *argc, char ***argv, GError **error)
{
    g_autofree char *program = g_strconcat("cronclaw ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->help);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    g_autoptr(GError) problem = NULL;
    if ((command->help || command->options) &&
        !g_option_context_parse(context, argc, argv, &problem))
        return fail_as(error, ERROR_USAGE, "%s; see %s --help", problem->message, program);
    if (*argc - 1 > command->max_arguments)
        return fail_as(error, ERROR_USAGE, "unexpected \"%s\"; see %s --help",
                       (*argv)[command->max_arguments + 1], program);
    return *argc > command->min_arguments || cli_fail_usage(command, error);
}

static bool run(const CliCommand *command, int argc, char **argv, GError **error)
{
    g_auto(Home) home = {0};
    return parse(command, &argc, &argv, error) && (!command->open || command->open(&home, error)) &&
           command->run(&home, argv + 1, error) && (!home.db || db_check(home.db, error));
}

static bool run_command(int argc, char **argv, GError **error)
{
    const char *names[G_N_ELEMENTS(cli_commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cli_commands); i++) {
        names[i] = cli_commands[i]->name;
        if (text_is(names[i], argv[0]))
            return run(cli_commands[i], argc, argv, error);
    }
    const char *nearest = text_nearest(argv[0], names);
    if (nearest)
        return fail_as(error, ERROR_USAGE, "no command \"%s\"; did you mean %s?", argv[0], nearest);
    return fail_as(error, ERROR_USAGE, "no command \"%s\"; see cronclaw --help", argv[0]);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A size limit then reads like a full disk. */
    umask(0077);
    setlocale(LC_CTYPE, "C.UTF-8"); /* Cron sets no locale, and chats are UTF-8 in any case. */
    if (sodium_init() < 0)
        return EXIT_FAILURE;
    toolbox_declare();

    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1])) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (text_is(argv[1], "--version")) {
        puts("cronclaw " VERSION);
        return EXIT_SUCCESS;
    }

    g_autoptr(GError) error = NULL;
    if (run_command(argc - 1, argv + 1, &error))
        return EXIT_SUCCESS;
    if (error) {
        g_autofree char *message = secret_redact(error->message);
        fprintf(stderr, "cronclaw: %s\n", message);
        log_stop_echo();
        log_error("%s: %s", argv[1], message);
    }
    return error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}
