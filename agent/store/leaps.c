#include "store/leaps.h"

#include "store/questions.h"
#include "store/sql.h"
#include "store/variables.h"

#define VARIABLE_SEEN "clock.seen"
/* Differs from that while the clock is behind, so that catching up is no leap. */
#define VARIABLE_LATEST "clock.latest"
#define VARIABLE_RETURNED "clock.returned_from"
#define VARIABLE_LEAD "clock.lead."
#define RECORD_EVERY_MS (10 * MINUTE_MS)
#define SLACK_MS MINUTE_MS
#define MIN_LEAP_MS (30 * MINUTE_MS)
#define LONG_LEAP_MS (12 * HOUR_MS)
#define KEPT_LEAPS "100"

bool leaps_need_recording(Db *db, int64_t now)
{
    int64_t seen = variable_int(db, VARIABLE_SEEN);
    return now < seen - SLACK_MS || now >= seen + RECORD_EVERY_MS;
}

/* Harmless if it is the earlier time that is wrong: each is then tried a little sooner. */
static void bring_deadlines_forward(Db *db, int64_t now, int64_t by_ms)
{
    sql_run(db, "UPDATE channels SET retry_at = min(retry_at, ?)", SQL(INT(now)));
    sql_run(db,
            "UPDATE outbox SET due_at = min(due_at, ?1), not_before = max(not_before - ?2, 0) "
            "WHERE state IN ('pending', 'sending')",
            SQL(INT(now), INT(by_ms)));
    sql_run(db,
            "UPDATE turns SET due_at = min(due_at, ?) WHERE state IN ('pending', 'running', "
            "'waiting')",
            SQL(INT(now)));
    sql_run(db,
            "UPDATE variables SET value = value - ? WHERE typeof(value) = 'integer' "
            "AND (name GLOB '*not_before' OR name GLOB '*until')",
            SQL(INT(by_ms)));
}

/* Stamps from the future would count against every day's budgets and caps until then. */
static void bring_stamps_back(Db *db, int64_t now)
{
#define CLAMP_COLUMN(table, column) "UPDATE " table " SET " column " = ?1 WHERE " column " > ?1"
    static const char *const statements[] = {
        CLAMP_COLUMN("calls", "at"),           CLAMP_COLUMN("steps", "at"),
        CLAMP_COLUMN("skill_uses", "at"),      CLAMP_COLUMN("mcp_uses", "at"),
        CLAMP_COLUMN("checkpoints", "at"),     CLAMP_COLUMN("invocations", "started_at"),
        CLAMP_COLUMN("turns", "created_at"),   CLAMP_COLUMN("outbox", "created_at"),
        CLAMP_COLUMN("messages", "stored_at"), CLAMP_COLUMN("channels", "polled_at"),
        CLAMP_COLUMN("chats", "allowed_at"),   CLAMP_COLUMN("chats", "watermark"),
        CLAMP_COLUMN("questions", "asked_at"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        sql_run(db, statements[i], SQL(INT(now)));
    /* An answer that is older than its question would not count. */
    sql_run(db, "UPDATE questions SET delivered_at = ?1 - ?2 WHERE delivered_at > ?1 + ?2",
            SQL(INT(now), INT(SLACK_MS)));
    sql_run(db, CLAMP_COLUMN("questions", "expires_at"), SQL(INT(now + QUESTION_LIFETIME_MS)));
}

void leaps_record(Db *db, int64_t now)
{
    int64_t seen = variable_int(db, VARIABLE_SEEN);
    int64_t latest = MAX(variable_int(db, VARIABLE_LATEST), seen);
    bool has_gone_back = now < seen - SLACK_MS;
    bool is_corrected =
        has_gone_back && sql_run(db,
                                 "DELETE FROM leaps WHERE to_at > ?1 AND EXISTS ("
                                 "SELECT 1 FROM leaps WHERE ?1 + ?2 >= from_at AND ?1 < to_at)",
                                 SQL(INT(now), INT(SLACK_MS))) > 0;
    if (has_gone_back)
        bring_deadlines_forward(db, now, seen - now);
    if (is_corrected)
        variable_set_int(db, VARIABLE_RETURNED, MAX(seen, leaps_returned_from(db)));
    if (latest && now - latest >= MIN_LEAP_MS) {
        sql_run(db, "REPLACE INTO leaps VALUES (?, ?)", SQL(INT(latest), INT(now)));
        sql_run(db,
                "DELETE FROM leaps WHERE to_at IN (SELECT to_at FROM leaps ORDER BY to_at DESC "
                "LIMIT -1 OFFSET " KEPT_LEAPS ")",
                NULL);
    }
    variable_set_int(db, VARIABLE_SEEN, now);
    variable_set_int(db, VARIABLE_LATEST, is_corrected || now >= latest ? 0 : latest);
}

int64_t leaps_returned_from(Db *db)
{
    return variable_int(db, VARIABLE_RETURNED);
}

void leaps_take_back(Db *db, int64_t now)
{
    bring_stamps_back(db, now);
    variable_set_int(db, VARIABLE_RETURNED, 0);
}

int64_t leaps_lead(Db *db, const char *channel)
{
    g_autofree char *name = g_strconcat(VARIABLE_LEAD, channel, NULL);
    return variable_int(db, name);
}

void leaps_record_lead(Db *db, const char *channel, int64_t lead_ms)
{
    g_autofree char *name = g_strconcat(VARIABLE_LEAD, channel, NULL);
    variable_set_int(db, name, lead_ms);
}

int64_t leaps_steady_time(Db *db, int64_t now, int64_t patience_ms)
{
    return now - sql_int(db,
                         "SELECT sum(to_at - from_at) FROM leaps WHERE to_at > ? "
                         "AND to_at - from_at >= ?",
                         SQL(INT(now - patience_ms), INT(LONG_LEAP_MS)));
}
