#include "inbox/undo.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/calls.h"
#include "store/changes.h"
#include "store/checkpoints.h"
#include "store/fact_edits.h"
#include "store/interventions.h"
#include "store/proposals.h"
#include "store/zone.h"
#include "tools/toolbox.h"
#include "workspace/restore.h"

#define MAX_CALLS_SHOWN 5
#define MAX_FORGOTTEN 200 /* Turns that a list looks past. */

static bool had_effect(const Call *call)
{
    return call->is_effect && call_has_run(call);
}

static bool reached_outside(const Call *call)
{
    const Tool *tool = toolbox_built_in(call->tool);
    /* A reminder for someone else has not left yet; its own undo says so if it has. */
    if (tool && tool->undo && tool->is_transactional)
        return false;
    return call->goes_out && (call->is_effect ? call_has_run(call) : call->state == CALL_DONE);
}

/* Whether all that it did was about facts, of which /forget has since erased every trace. */
static bool is_forgotten(Db *db, int64_t turn_id)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn_id);
    ARRAY_EACH (const Call, call, calls) {
        const Tool *tool = toolbox_built_in(call->tool);
        if (call->is_undoable && call_has_run(call) && !(tool && tool->effect == EFFECT_FACT))
            return false;
    }
    g_autoptr(GPtrArray) edits = fact_edits_of_turn(db, turn_id);
    g_autoptr(GPtrArray) proposals = proposals_of_turn(db, turn_id);
    return edits->len + proposals->len == 0 && changes_count_of_turn(db, turn_id, false) == 0;
}

GArray *undo_list_turns(Db *db, const char *chat_ids, guint limit)
{
    GArray *turns = turns_undoable_in(db, chat_ids, limit + MAX_FORGOTTEN);
    for (guint i = 0; i < MIN(turns->len, limit);)
        if (is_forgotten(db, g_array_index(turns, int64_t, i)))
            g_array_remove_index(turns, i);
        else
            i++;
    return g_array_set_size(turns, MIN(turns->len, limit));
}

/* One try at taking a turn back, or at putting it back. */
typedef struct {
    Db *db;
    const Settings *settings;
    int64_t turn_id;
    Direction direction;
    GString *report;
    bool has_moved; /* Something was taken or put back. */
    bool is_complete;
} Attempt;

static bool restore_files(Attempt *attempt, GError **error)
{
    bool are_undone = attempt->direction == RESTORE_REDO;
    int64_t wanted = changes_count_of_turn(attempt->db, attempt->turn_id, are_undone);
    if (wanted && !restore_turn(attempt->db, attempt->settings, attempt->turn_id,
                                attempt->direction, attempt->report, error))
        return false;
    int64_t left = changes_count_of_turn(attempt->db, attempt->turn_id, are_undone);
    attempt->has_moved = left < wanted;
    attempt->is_complete = left == 0;
    return true;
}

static void restore_calls(Attempt *attempt, bool are_transactional)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(attempt->db, attempt->turn_id);
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    int64_t rows_before = undo_progress(attempt->db);
    for (guint i = calls->len; i-- > 0;) {
        const Call *call = calls->pdata[i];
        const Tool *tool = toolbox_built_in(call->tool);
        if (tool && tool->undo && call_has_run(call) &&
            tool->is_transactional == are_transactional && g_hash_table_add(called, tool->undo))
            attempt->is_complete &= tool->undo(attempt->db, attempt->settings, attempt->turn_id,
                                               attempt->direction, attempt->report);
    }
    attempt->has_moved |= undo_progress(attempt->db) > rows_before;
}

static char *list_calls(Db *db, int64_t turn_id, bool (*is_listed)(const Call *), bool by_receipt)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn_id);
    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    ARRAY_EACH (const Call, call, calls) {
        if (!is_listed(call) || ++count > MAX_CALLS_SHOWN)
            continue;
        g_autofree char *line =
            text_one_line(by_receipt && call->receipt ? call->receipt : call->summary, 100);
        text_append_item(list, "; ", line);
    }
    if (count > MAX_CALLS_SHOWN)
        g_string_append_printf(list, "; and %u more", count - MAX_CALLS_SHOWN);
    g_autofree char *named = chats_label_keys(db, list->str);
    return text_as_markdown(named);
}

static char *describe(Db *db, const Settings *settings, int64_t turn_id, bool by_receipt)
{
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autofree char *when = clock_format(turn ? turn->created_at : 0, zone, "%a %-d %b %H:%M");
    g_autofree char *calls = list_calls(db, turn_id, had_effect, by_receipt);
    return g_strdup_printf("%s, %s", when, calls);
}

char *undo_describe_turn(Db *db, const Settings *settings, int64_t turn_id)
{
    return describe(db, settings, turn_id, false);
}

char *undo_describe_receipts(Db *db, const Settings *settings, int64_t turn_id)
{
    return describe(db, settings, turn_id, true);
}

static const char *heading_of(const Attempt *attempt)
{
    /* By whether anything has moved, and whether that was all. */
    static const char *const headings[][2][2] = {
        [RESTORE_UNDO] = {{"Could not undo", "Nothing to undo from"}, {"Partly undid", "Undid"}},
        [RESTORE_REDO] = {{"Could not redo", "Nothing to redo from"}, {"Partly redid", "Redid"}}};
    bool has_moved = attempt->has_moved && attempt->report->len > 0;
    return headings[attempt->direction][has_moved][attempt->is_complete];
}

static char *tell(const Attempt *attempt)
{
    bool undoes = attempt->direction == RESTORE_UNDO;
    GString *report = attempt->report;
    const char *heading = heading_of(attempt);
    if (report->len == 0)
        g_string_append_printf(report, "- Nothing was left to %s back.\n", undoes ? "take" : "put");
    g_autofree char *lasting = list_calls(attempt->db, attempt->turn_id, reached_outside, false);
    if (undoes && *lasting)
        g_string_append_printf(report, "- Cannot be undone, because it left this machine: %s\n",
                               lasting);
    if (!attempt->is_complete)
        g_string_append_printf(report, "\nTo try again: /%s #%" G_GINT64_FORMAT,
                               undoes ? "undo" : "redo", attempt->turn_id);
    g_autofree char *turn = undo_describe_turn(attempt->db, attempt->settings, attempt->turn_id);
    return g_strdup_printf("%s %s:\n%s", heading, turn, g_strchomp(report->str));
}

char *undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                bool *is_stuck, GError **error)
{
    bool undoes = direction == RESTORE_UNDO;
    if (!(undoes ? turn_is_undoable : turn_is_redoable)(db, turn_id)) {
        fail(error, "That turn has nothing to %s.", undoes ? "undo" : "redo");
        return NULL;
    }
    g_autoptr(GString) report = g_string_new(NULL);
    Attempt attempt = {db, settings, turn_id, direction, report};
    if (!restore_files(&attempt, error))
        return NULL;
    restore_calls(&attempt, false);
    g_autoptr(Transaction) transaction = db_begin(db);
    restore_calls(&attempt, true);
    if (undoes)
        turn_record_undo(db, turn_id, attempt.has_moved, attempt.is_complete);
    else
        turn_record_redo(db, turn_id, attempt.has_moved, attempt.is_complete);
    g_autofree char *summary =
        g_strdup_printf("%s run %" G_GINT64_FORMAT, heading_of(&attempt), turn_id);
    intervention_add(db, undoes ? "undo" : "redo", summary, turn_id);
    *is_stuck = !attempt.has_moved && !attempt.is_complete;
    return db_commit(transaction, error) ? tell(&attempt) : NULL;
}
