#include "cli/setup/doctor.h"

#include "base/lock.h"
#include "base/run_lock.h"
#include "cli/ask.h"
#include "store/copies.h"

#include <stdio.h>

static bool is_agreed(const char *copy)
{
    g_autofree char *prompt =
        copy ? g_strdup_printf("Go back to the copy of %s? Messages and reminders since then will "
                               "be missing; your files and facts stay. (yes, no) [no]: ",
                               copies_day(copy))
             : g_strdup("There is no copy. If you have a backup, use `cronclaw restore`.\n"
                        "Or go on with no history and no reminders? (yes, no) [no]: ");
    return ask_yes(prompt);
}

static bool replace(const Settings *settings, const char *copy, GError **error)
{
    g_auto(Fd) chat_lock = lock_in_state(settings, "chat.lock", 0, NULL);
    if (chat_lock < 0)
        return fail(error, "close `cronclaw chat` first");
    run_lock_stop_staying(settings);
    g_auto(Fd) run_lock = run_lock_await(settings, cli_say_waiting, NULL, error);
    g_autofree char *aside = run_lock >= 0 ? copies_put_back(settings->state, copy, error) : NULL;
    if (aside)
        printf("Done. What it replaced is in %s, for you to delete.\n\n", aside);
    return aside != NULL;
}

bool doctor_mend_store(GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(Home) home = {0};
    if (home_open_strictly(&home, &problem))
        db_verify(home.db, &problem);
    if (error_is(problem, ERROR_USAGE))
        return fail_as(error, ERROR_USAGE, "%s", problem->message);
    /* Any other problem shows again when the home is opened for the checks. */
    if (!error_is(problem, ERROR_DAMAGED))
        return true;
    g_clear_pointer(&home.db, db_close);
    printf("FAIL  %-10s %s\n", "database", problem->message);
    g_autofree char *copy = copies_newest(home.settings->state);
    return is_agreed(copy) ? replace(home.settings, copy, error)
                           : fail(error, "the database was left as it is");
}
