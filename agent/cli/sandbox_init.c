/* The first program in a sandbox that has a gate or an overlay: sandbox-init DOOR RENAMES COMMAND…
 * DOOR is the gate's descriptor and RENAMES is "renames"; "-" stands for neither. */
#include "base/text.h"
#include "cli/cli.h"
#include "net/gate.h"
#include "workspace/sandbox/renames.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CANNOT_START 126
#define SIGNALLED 128

static int launch(char **argv)
{
    g_autoptr(GError) error = NULL;
    if (!text_is(argv[0], "-") && !gate_listen((Fd)g_ascii_strtoll(argv[0], NULL, 10), &error)) {
        fprintf(stderr, "cannot open the gate: %s\n", error->message);
        return CANNOT_START;
    }
    if (!text_is(argv[1], "-"))
        sandbox_renames_serve();
    signal(SIGPIPE, SIG_DFL);
    pid_t command = 0;
    int status = 0;
    if ((errno = posix_spawnp(&command, argv[2], NULL, NULL, argv + 2, environ)) != 0 ||
        waitpid(command, &status, 0) < 0) {
        perror(argv[2]);
        return CANNOT_START;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static bool run(G_GNUC_UNUSED Home *home, char **arguments, G_GNUC_UNUSED GError **error)
{
    _exit(launch(arguments));
}

const CliCommand sandbox_init_cli = {.name = "sandbox-init",
                                     .usage = "DOOR RENAMES COMMAND...",
                                     .run = run,
                                     .min_arguments = 3,
                                     .max_arguments = G_MAXINT};
