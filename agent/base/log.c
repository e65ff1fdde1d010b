#include "base/log.h"

#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_BYTES (1 << 20)
#define MAX_LINE_BYTES 1000

static struct {
    GMutex lock;
    char *path;
    _Atomic LogLevel level;
    bool echoes;
    const char *heading;
} logger = {.level = LOG_INFO, .echoes = true};

void log_open(const char *path, LogLevel level, bool echoes)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&logger.lock);
    text_replace(&logger.path, path);
    logger.level = level;
    logger.echoes = echoes;
}

void log_set_level(LogLevel level)
{
    logger.level = level;
}

void log_stop_echo(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&logger.lock);
    logger.echoes = false;
}

void log_set_heading(const char *heading)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&logger.lock);
    logger.heading = heading;
}

bool log_is_untouched(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&logger.lock);
    return logger.heading;
}

/* Opened for each line, because turns write and rotate the same file. */
static void append_to_file(const char *line)
{
    struct stat status;
    if (stat(logger.path, &status) == 0 && status.st_size > MAX_FILE_BYTES) {
        g_autofree char *older = g_strconcat(logger.path, ".1", NULL);
        rename(logger.path, older);
    }
    g_auto(Fd) fd = open(logger.path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%F %T");
    if (fd >= 0)
        dprintf(fd, "%s %s\n", stamp, line);
}

static void write_line(const char *line)
{
    if (logger.path)
        append_to_file(line);
    if (logger.echoes) {
        printf("%s\n", line);
        fflush(stdout);
    }
}

void log_line(LogLevel level, const char *format, ...)
{
    if (level < logger.level)
        return;
    g_autofree char *raw = TEXT_FORMATTED(format);

    /* Chat text can neither forge a line nor steer a terminal. */
    g_autofree char *redacted = secret_redact(raw);
    g_autofree char *flat = text_one_line(redacted, MAX_LINE_BYTES);
    g_autofree char *line = g_strdup_printf("%*s%s%s", (int)strspn(format, " "), "",
                                            level == LOG_ERROR ? "error: " : "", flat);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&logger.lock);
    if (logger.heading)
        write_line(g_steal_pointer(&logger.heading));
    write_line(line);
}
