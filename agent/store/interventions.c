#include "store/interventions.h"

#include "base/clock.h"
#include "store/sql.h"

void intervention_add(Db *db, const char *kind, const char *summary, int64_t turn_id)
{
    sql_run(db,
            "INSERT INTO interventions (at, after_call_id, kind, summary, turn_id) "
            "VALUES (?, (SELECT ifnull(max(id), 0) FROM calls), ?, ?, nullif(?, 0))",
            SQL(INT(clock_now()), TEXT(kind), TEXT(summary), INT(turn_id)));
}

cJSON *interventions_between(Db *db, int64_t call_id, int64_t later_call_id)
{
    return sql_json(db,
                    "SELECT at, kind, summary, turn_id FROM interventions "
                    "WHERE after_call_id >= ? AND after_call_id < ? "
                    "ORDER BY after_call_id DESC, id DESC",
                    SQL(INT(call_id), INT(later_call_id)));
}
