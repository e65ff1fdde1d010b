/* The log. A line goes to the file with its time, and to stdout. Safe from any thread. */
#pragma once

#include "base/error.h"

typedef enum {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR,
} LogLevel;

/* The file is made at the first line; when full it moves to path.1, replacing the one before. */
void log_open(const char *path, LogLevel level, bool echoes);
void log_set_level(LogLevel level);
void log_stop_echo(void);
/* A line to put before the next one, if one ever comes: an idle run prints nothing. */
void log_set_heading(const char *heading);
/* Whether a heading was set and is still waiting. */
bool log_is_untouched(void);

void log_line(LogLevel level, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define log_debug(...) log_line(LOG_DEBUG, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
#define log_warn(...) log_line(LOG_WARN, __VA_ARGS__)
#define log_error(...) log_line(LOG_ERROR, __VA_ARGS__)
