/* How each channel is doing, and each other thing that can fail for a while. */
#pragma once

#include "store/db.h"

#define HEALTH_MODEL "model"
#define HEALTH_IMAP "mail"
#define HEALTH_SMTP "mail-out"
#define HEALTH_CALENDAR "calendar"
#define HEALTH_SEARCH "search"

typedef struct {
    char *name;
    int64_t polled_at; /* When it last had delivered everything. */
    char *problem;     /* NULL while it is healthy. */
    int64_t failures;  /* In a row. */
    bool needs_person;
    int64_t retry_at;  /* No run opens it before this. */
    int64_t failed_at; /* 0 once it has worked again; health_reset() leaves it. */
} Health;

void health_free(Health *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Health, health_free)

/* Never NULL: a channel that has not run yet has no problem. */
Health *health_get(Db *db, const char *channel);
void health_save(Db *db, const Health *health);
/* Forgets the problem and the back-off, as when a person has mended the cause. */
void health_reset(Db *db, const char *channel);

/* For a server that is used now and then. problem is NULL when it worked. */
void health_record_use(Db *db, const char *name, const char *problem);
/* For what has no record while it works. A NULL problem removes it. */
void health_record_problem(Db *db, const char *name, const char *problem);
void health_record_watch(Db *db, int64_t job_id, const char *problem);
Health *health_of_watch(Db *db, int64_t job_id);
/* Has the problem only while no model has answered since. */
Health *health_of_model(Db *db);
