/* What `cronclaw doctor` looks at. */
#pragma once

#include "cli/cli.h"

typedef enum {
    FINDING_OK,
    FINDING_WARNING, /* It works, but probably not as meant. */
    FINDING_FAILURE,
} Finding;

typedef struct {
    const Settings *settings; /* With only the variables that a run from cron has. */
    Db *db;
    bool is_served, is_live;
    const char *subject; /* Of the check under way. */
    int counts[FINDING_FAILURE + 1];
} Doctor;

/* Anything but FINDING_OK says the fix too. */
void doctor_say(Doctor *doctor, Finding finding, const char *format, ...) G_GNUC_PRINTF(3, 4);

typedef struct {
    const char *subject;
    void (*run)(Doctor *doctor);
} DoctorCheck;

/* Ends with a NULL subject. */
extern const DoctorCheck doctor_checks[];

/* Each logs in to what is set up, and changes and sends nothing. */
void doctor_check_mail(Doctor *doctor);
void doctor_check_calendar(Doctor *doctor);

/* Verifies the database, and offers to replace one that is damaged. False while it is. */
bool doctor_mend_store(GError **error);
