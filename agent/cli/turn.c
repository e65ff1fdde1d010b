/* What the loop starts in a process of its own: a turn, or a command or answer that may wait. */
#include "turn/turn.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/cli.h"
#include "inbox/commands/command.h"
#include "inbox/spoken.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

static gboolean is_live, is_quiet;
static const GOptionEntry options[] = {{"live", 0, 0, G_OPTION_ARG_NONE, &is_live},
                                       {"quiet", 0, 0, G_OPTION_ARG_NONE, &is_quiet},
                                       {0}};

static bool run(Home *home, G_GNUC_UNUSED char **arguments, GError **error)
{
    process_exit_with_children_on_signal();
    prctl(PR_SET_NAME, "cronclaw-spare");
    if (!home_open_for_worker(home, !is_live && !is_quiet, error))
        return false;
    char job[64];
    const char *space = fgets(job, sizeof job, stdin) ? strchr(job, ' ') : NULL;
    if (!space)
        return true;
    prctl(PR_SET_NAME, "cronclaw-turn");
    int64_t id = g_ascii_strtoll(space, NULL, 10);
    if (!g_str_has_prefix(job, "command"))
        return turn_run(home->settings, home->db, id, is_live, error);
    g_autoptr(Message) message = message_get(home->db, id);
    return message && text_is(message->kind, "voice")
               ? spoken_hear(home->db, home->settings, message, error)
               : command_run_unlocked(home->db, home->settings, id, error);
}

const CliCommand turn_cli = {.name = "turn", .run = run, .options = options};
