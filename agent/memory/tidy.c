#include "memory/tidy.h"

#include "base/log.h"
#include "memory/fact_journal.h"
#include "memory/forgetting.h"
#include "memory/notes.h"
#include "store/erasures.h"
#include "store/search_index.h"

void memory_tidy(Db *db, const Settings *settings)
{
    fact_journal_settle(db, settings);
    bool has_swept = forgetting_sweep(db, settings);
    /* Read first, so that the step below sees what each of these did to the index. */
    g_autoptr(cJSON) erasures = erasures_pending(db);
    if (json_first(erasures) || search_index_is_untidy(db))
        search_index_tidy(db);
    JSON_EACH (erasure, erasures) {
        int64_t created_at = json_int(erasure, "turn_created_at");
        g_autoptr(GError) error = NULL;
        if (created_at &&
            !notes_erase_turn(settings, json_int(erasure, "turn_id"), created_at, &error))
            log_warn("  a deleted message may still be in the daily notes: %s", error->message);
    }
    if (has_swept || json_first(erasures))
        erasures_finish(db, erasures);
}
