#include "store/health.h"

#include "base/clock.h"
#include "base/secret.h"
#include "store/sql.h"

SQL_RECORD(Health, health, FIELD(Health, name), FIELD(Health, polled_at), FIELD(Health, problem),
           FIELD(Health, failures), FIELD(Health, needs_person), FIELD(Health, retry_at),
           FIELD(Health, failed_at));

Health *health_get(Db *db, const char *channel)
{
    Health *health =
        sql_one(db, &health_record, "SELECT * FROM channels WHERE name = ?", SQL(TEXT(channel)));
    return health ? health : g_memdup2(&(Health){.name = g_strdup(channel)}, sizeof(Health));
}

void health_save(Db *db, const Health *health)
{
    sql_run(db, "REPLACE INTO channels VALUES (?, nullif(?, 0), ?, ?, ?, ?, nullif(?, 0))",
            SQL(TEXT(health->name), INT(health->polled_at), TEXT(health->problem),
                INT(health->failures), INT(health->needs_person), INT(health->retry_at),
                INT(health->problem ? clock_now() : 0)));
}

void health_reset(Db *db, const char *channel)
{
    sql_run(db,
            "UPDATE channels SET problem = NULL, failures = 0, needs_person = 0, retry_at = 0 "
            "WHERE name = ?",
            SQL(TEXT(channel)));
}

void health_record_problem(Db *db, const char *name, const char *problem)
{
    g_autofree char *redacted = problem ? secret_redact(problem) : NULL;
    if (problem)
        health_save(db, &(Health){.name = (char *)name, .problem = redacted});
    else
        sql_run(db, "DELETE FROM channels WHERE name = ?", SQL(TEXT(name)));
}

void health_record_use(Db *db, const char *name, const char *problem)
{
    g_autoptr(Transaction) transaction = db_begin_lazy(db);
    g_autoptr(Health) health = health_get(db, name);
    g_free(health->problem);
    health->problem = problem ? secret_redact(problem) : NULL;
    health->failures = problem ? health->failures + 1 : 0;
    health->polled_at = problem ? health->polled_at : clock_now();
    health_save(db, health);
    db_commit(transaction, NULL);
}

static char *watch_name(int64_t job_id)
{
    return g_strdup_printf("watch.%" G_GINT64_FORMAT, job_id);
}

void health_record_watch(Db *db, int64_t job_id, const char *problem)
{
    g_autofree char *name = watch_name(job_id);
    health_record_problem(db, name, problem);
}

Health *health_of_watch(Db *db, int64_t job_id)
{
    g_autofree char *name = watch_name(job_id);
    return health_get(db, name);
}

Health *health_of_model(Db *db)
{
    Health *health = health_get(db, HEALTH_MODEL);
    health->polled_at = sql_int(db, "SELECT at FROM steps ORDER BY id DESC LIMIT 1", NULL);
    if (health->polled_at > health->failed_at) {
        g_clear_pointer(&health->problem, g_free);
        health->failed_at = 0;
    }
    return health;
}
