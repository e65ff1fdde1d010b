#include "inbox/panic.h"

#include "base/wake.h"
#include "cli/cli.h"

extern const CliCommand panic_cli, resume_cli;

static bool apply(const CliCommand *command,
                  char *(*change)(Db *, const Settings *, const PanicSource *), int argc,
                  char **argv, GError **error)
{
    g_auto(Home) home = {0};
    if (!cli_parse(command, NULL, 0, &argc, &argv, error) || !home_open(&home, error))
        return false;
    g_autoptr(Transaction) transaction = db_begin(home.db);
    g_autofree char *said = change(home.db, home.settings, &(PanicSource){"the command line"});
    if (!db_commit(transaction, error))
        return false;
    wake_all(home.settings->state);
    cli_print(said);
    return true;
}

static bool run_panic(int argc, char **argv, GError **error)
{
    return apply(&panic_cli, panic_begin, argc, argv, error);
}

static bool run_resume(int argc, char **argv, GError **error)
{
    return apply(&resume_cli, panic_end, argc, argv, error);
}

const CliCommand panic_cli = {"panic", NULL, "Stop all work, and take no action until resume",
                              run_panic};
const CliCommand resume_cli = {"resume", NULL, "Allow actions again", run_resume};
