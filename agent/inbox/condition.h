/* The one source of health, for `status`, /status, `doctor`, the health ping and the dashboard.
 * It reads what each part noted when it last ran, and opens no connection. */
#pragma once

#include "base/clock.h"
#include "base/settings.h"
#include "store/reminders.h"

#define UNDELIVERED_SHOWN_MS (7 * DAY_MS)

#define NEARLY_FULL_BYTES UINT64_C(50000000)

typedef enum {
    PART_UNTRIED, /* Nothing is known against it, or for it. */
    PART_WORKING,
    PART_UNLINKED, /* A channel that needs a person, and has never worked. */
    PART_STALE,    /* A channel that nothing polls. */
    PART_FAILING,
} PartState;

typedef struct {
    /* "model", "channel", "send", "job", "mail", "calendar", "search", "mcp", "clock", "disk" or
     * "settings". A send, a job and the last three are listed only while they fail. */
    const char *kind;
    char *name;
    PartState state;
    char *problem;                          /* The latest cause, from PART_UNLINKED on. */
    const char *advice;                     /* With a problem. Commands are in backticks. */
    int64_t worked_at, failed_at, stale_at; /* 0 when not known. */
    /* It holds up messages or jobs, and would clear without anyone asking for anything. */
    bool is_urgent;
} Part;

/* An array of Part. */
GPtrArray *condition_list(Db *db, const Settings *settings);
/* The same as JSON, with the state as a word such as "working". */
cJSON *condition_json(Db *db, const Settings *settings);
/* Whether no part is urgent. */
bool condition_is_sound(Db *db, const Settings *settings);
/* Why a job's latest look or run failed, or NULL. failed_at may be NULL. */
char *condition_of_job(Db *db, const Reminder *job, int64_t *failed_at);
