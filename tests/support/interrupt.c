/* Loaded with LD_PRELOAD, this kills a run at the Nth step of its work.
 *
 * A step is the moment after a commit, and the moments before and after an outside effect: a
 * request, a webhook's answer, a send through the browser, a line to the claude CLI, or a file put
 * in its place. The run and its turns count together, in the file $INTERRUPT_COUNTER;
 * $INTERRUPT_AT is N. When
 * $INTERRUPT_ONLY names a kind of step, such as "a send", only those count; when
 * $INTERRUPT_IN_TURNS is set, only those of turns. Under TLS, a send is known only by its port,
 * which $INTERRUPT_MAIL_PORT gives for the SMTP server. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static struct {
    atomic_int steps;
    atomic_bool is_reported;
} * counter;
static pid_t run_pid; /* In a turn: its parent. */
static int fatal_step;
static const char *only_kind;

/* Chromium and git inherit the library too, but their work is not counted. */
__attribute__((constructor)) static void open_counter(int argc, char **argv)
{
    const char *path = getenv("INTERRUPT_COUNTER"), *at = getenv("INTERRUPT_AT");
    bool is_run = argc > 1 && (strcmp(argv[1], "poll") == 0 || strcmp(argv[1], "serve") == 0);
    bool is_turn = argc > 1 && strcmp(argv[1], "turn") == 0;
    if (!path || !at || !(is_turn || (is_run && !getenv("INTERRUPT_IN_TURNS"))))
        return;
    fatal_step = (int)strtol(at, NULL, 10);
    only_kind = getenv("INTERRUPT_ONLY");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || ftruncate(fd, sizeof *counter) != 0)
        abort();
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (counter == MAP_FAILED)
        abort();
    close(fd);
    run_pid = is_turn ? getppid() : 0;
}

static void step(const char *when, const char *what)
{
    if (!counter || !what || (only_kind && strcmp(what, only_kind) != 0))
        return;
    int number = atomic_fetch_add(&counter->steps, 1) + 1;
    if (number < fatal_step)
        return;
    if (number == fatal_step) {
        dprintf(STDERR_FILENO, "interrupted %s %s\n", when, what);
        counter->is_reported = true;
        if (run_pid == getppid()) /* A turn takes its run along, as long as that is there. */
            kill(run_pid, SIGKILL);
    }
    /* Another thread's later step must not end the process before the line is written. */
    while (!counter->is_reported)
        continue;
    raise(SIGKILL);
}

#define AROUND(what, call)                                                                         \
    ({                                                                                             \
        const char *effect = (what);                                                               \
        step("before", effect);                                                                    \
        __typeof__(call) result = (call);                                                          \
        step("after", effect);                                                                     \
        result;                                                                                    \
    })

/* What the bytes are about to do outside, or NULL when they change nothing that matters. */
static const char *effect_of(const void *bytes, size_t length)
{
    static const char *const effects[][2] = {
        {"typing", NULL}, /* It comes and goes with timing. */
        {"\"offset\":0,", NULL},
        {"\"offset\":", "confirming updates"},
        {"/sendMessage HTTP", "a send"},
        {"/messages HTTP", "a send"},
        {"cronclawCall('send'", "a send"},
        {"/answerCallbackQuery HTTP", "acknowledging a press"},
        {"/chat/completions HTTP", "a request to the model"},
        {"HTTP/1.1 200", "answering a webhook"},
    };
    for (size_t i = 0; counter && i < sizeof effects / sizeof *effects; i++)
        if (memmem(bytes, length, effects[i][0], strlen(effects[i][0])))
            return effects[i][1];
    return NULL;
}

static bool starts_with(const void *bytes, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

/* The same for a pipe: the browser's, or one of the claude CLI's. */
static const char *effect_on_pipe(const void *bytes, size_t length)
{
    if (starts_with(bytes, length, "{\"type\":\"user\""))
        return "a request to the model";
    if (starts_with(bytes, length, "{\"jsonrpc\"") && memmem(bytes, length, "isError", 7))
        return "answering a call";
    return starts_with(bytes, length, "{\"id\":") ? effect_of(bytes, length) : NULL;
}

static const char *effect_on_socket(int fd, const void *bytes, size_t length)
{
    const char *port = getenv("INTERRUPT_MAIL_PORT");
    struct sockaddr_in peer = {0};
    socklen_t size = sizeof peer;
    bool is_mail = port && getpeername(fd, (struct sockaddr *)&peer, &size) == 0 &&
                   peer.sin_family == AF_INET && ntohs(peer.sin_port) == strtol(port, NULL, 10);
    return is_mail ? "a line to the mail server" : effect_of(bytes, length);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
    return AROUND(effect_on_socket(fd, bytes, length), NEXT(send)(fd, bytes, length, flags));
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    const struct iovec *first = message->msg_iovlen ? message->msg_iov : &(struct iovec){"", 0};
    return AROUND(effect_of(first->iov_base, first->iov_len), NEXT(sendmsg)(fd, message, flags));
}

ssize_t write(int fd, const void *bytes, size_t length)
{
    return AROUND(effect_on_pipe(bytes, length), NEXT(write)(fd, bytes, length));
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return AROUND("replacing a file", NEXT(renameat)(from_folder, from, to_folder, to));
}

/* SQLite commits by writing frames to its log and then syncing that. */
static int after_sync(int fd, int result)
{
    int saved_errno = errno;
    char link[32], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (counter && readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".db-wal"))
        step("after", "a commit");
    errno = saved_errno;
    return result;
}

int fsync(int fd)
{
    return after_sync(fd, NEXT(fsync)(fd));
}

int fdatasync(int fd)
{
    return after_sync(fd, NEXT(fdatasync)(fd));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* A lazy commit syncs nothing, and ends by turning syncing on again. */
int sqlite3_exec(sqlite3 *db, const char *sql, int (*on_row)(void *, int, char **, char **),
                 void *data, char **message)
{
    int result = NEXT(sqlite3_exec)(db, sql, on_row, data, message);
    step("after", strcmp(sql, "PRAGMA synchronous = FULL") == 0 ? "a commit" : NULL);
    return result;
}
