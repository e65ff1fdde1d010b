/* The program's error domain. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define CLAW_ERROR (claw_error_quark())
GQuark claw_error_quark(void);

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE, /* Wrong arguments or settings: exit status 2. */
    ERROR_TIMEOUT,
    ERROR_CANCELLED,
    ERROR_TOO_BIG,
    ERROR_CLOSED,      /* The other end went away. */
    ERROR_UNREACHABLE, /* No connection was made, so nothing was sent. */
    ERROR_BUSY,        /* Worth another try soon: a lock is held, or a page is reloading. */
    ERROR_UNLINKED,    /* A channel needs a person before it can work again. */
    ERROR_DAMAGED,     /* The database is. */
    ERROR_DISK_FULL,   /* The database's is. */
} ErrorCode;

/* Each sets the error and returns false, to end a function in one line. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_as(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Appends ": " and the description of errno. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool error_is(const GError *error, ErrorCode code);
