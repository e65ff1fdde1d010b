/* Joins the claude CLI's MCP stdio to the two pipes of the turn that started it. */
#include "base/clock.h"
#include "base/file.h"
#include "base/stream.h"
#include "cli/cli.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* false once either end has gone. */
static bool copy(const struct pollfd *from, int to)
{
    if (!from->revents)
        return true;
    char bytes[65536];
    ssize_t count = read(from->fd, bytes, sizeof bytes);
    return count > 0 && stream_write(to, bytes, (size_t)count, NEVER, NULL);
}

static bool run(G_GNUC_UNUSED Home *home, char **arguments, GError **error)
{
    g_auto(Fd) requests = open(arguments[0], O_WRONLY | O_CLOEXEC);
    g_auto(Fd) answers = open(arguments[1], O_RDONLY | O_CLOEXEC);
    if (requests < 0 || answers < 0)
        return fail_errno(error, "cannot reach the turn");
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN}, {answers, POLLIN}};
    while (poll(sources, G_N_ELEMENTS(sources), -1) > 0 && copy(&sources[0], requests) &&
           copy(&sources[1], STDOUT_FILENO))
        continue;
    return true;
}

const CliCommand mcp_relay_cli = {.name = "mcp-relay",
                                  .usage = "REQUESTS ANSWERS",
                                  .run = run,
                                  .min_arguments = 2,
                                  .max_arguments = 2};
