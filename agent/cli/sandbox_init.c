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
    if (!text_is(argv[1], "-") && !gate_listen((Fd)g_ascii_strtoll(argv[1], NULL, 10), &error)) {
        fprintf(stderr, "cannot open the gate: %s\n", error->message);
        return CANNOT_START;
    }
    if (!text_is(argv[2], "-"))
        sandbox_renames_serve();
    signal(SIGPIPE, SIG_DFL);
    pid_t command = 0;
    int status = 0;
    if ((errno = posix_spawnp(&command, argv[3], NULL, NULL, argv + 3, environ)) != 0 ||
        waitpid(command, &status, 0) < 0) {
        perror(argv[3]);
        return CANNOT_START;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static bool run(int argc, char **argv, GError **error)
{
    if (argc < 4)
        return fail_as(error, ERROR_USAGE, "only cronclaw itself starts sandbox-init");
    _exit(launch(argv));
}

const CliCommand sandbox_init_cli = {.name = "sandbox-init", .run = run};
