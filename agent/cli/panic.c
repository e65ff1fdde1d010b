#include "inbox/panic.h"

#include "base/wake.h"
#include "cli/cli.h"

static bool apply(const Home *home, char *(*change)(Db *, const Settings *, const PanicSource *),
                  GError **error)
{
    g_autoptr(Transaction) transaction = db_begin(home->db);
    g_autofree char *said = change(home->db, home->settings, &(PanicSource){"the command line"});
    if (!db_commit(transaction, error))
        return false;
    wake_all(home->settings->state);
    cli_print(said);
    return true;
}

static bool run_panic(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    return apply(home, panic_begin, error);
}

static bool run_resume(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    return apply(home, panic_end, error);
}

const CliCommand panic_cli = {"panic", NULL, "Stop all work, and take no action until resume",
                              run_panic, home_open};
const CliCommand resume_cli = {"resume", NULL, "Allow actions again", run_resume, home_open};
