/* A home's line in the user's crontab. Every other line is kept byte for byte. */
#pragma once

#include "base/error.h"

/* The line that polls this home with this program; NULL when cron cannot take their paths. */
char *crontab_line(const char *home, bool stays, GError **error);

/* Appends each line of a table, with a line break, to those that poll the home or to the others. */
void crontab_split(const char *table, const char *home, GString *ours, GString *others);

/* The lines that poll the home now: empty when there are none, NULL when that cannot be read. */
char *crontab_find(const char *home, GError **error);

/* Makes `line` the only one that polls the home; NULL leaves none. */
bool crontab_put(const char *home, const char *line, GError **error);

bool crontab_daemon_runs(void);
#define CRONTAB_START_DAEMON                                                                       \
    "start it with `sudo systemctl enable --now cron` or `sudo service cron start`"
