#include "inbox/undo.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/calls.h"
#include "store/checkpoints.h"
#include "store/zone.h"
#include "tools/toolbox.h"
#include "workspace/restore.h"

#define MAX_CALLS_SHOWN 5

static bool had_effect(const Call *call)
{
    return call->is_effect && call_has_run(call);
}

static bool reached_outside(const Call *call)
{
    return call->goes_out && (call->is_effect ? call_has_run(call) : call->state == CALL_DONE);
}

static void undo_calls(Db *db, const Settings *settings, int64_t turn_id, bool are_transactional,
                       GString *report)
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn_id);
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    for (guint i = calls->len; i-- > 0;) {
        const Call *call = calls->pdata[i];
        const Tool *tool = toolbox_built_in(call->tool);
        if (tool && tool->undo && call_has_run(call) &&
            tool->is_transactional == are_transactional && g_hash_table_add(called, tool->undo))
            tool->undo(db, settings, turn_id, report);
    }
}

static char *list_calls(Db *db, int64_t turn_id, bool (*is_listed)(const Call *))
{
    g_autoptr(GPtrArray) calls = calls_of_turn(db, turn_id);
    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        if (!is_listed(call) || ++count > MAX_CALLS_SHOWN)
            continue;
        g_autofree char *line = text_one_line(call->summary, 100);
        g_string_append_printf(list, "%s%s", list->len ? "; " : "", line);
    }
    if (count > MAX_CALLS_SHOWN)
        g_string_append_printf(list, "; and %u more", count - MAX_CALLS_SHOWN);
    return text_as_markdown(list->str);
}

char *undo_describe_turn(Db *db, const Settings *settings, int64_t turn_id)
{
    g_autoptr(Turn) turn = turn_get(db, turn_id);
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autofree char *when = clock_format(turn ? turn->created_at : 0, zone, "%a %-d %b %H:%M");
    g_autofree char *calls = list_calls(db, turn_id, had_effect);
    return g_strdup_printf("%s, %s", when, calls);
}

char *undo_turn(Db *db, const Settings *settings, int64_t turn_id, GError **error)
{
    if (!turn_is_undoable(db, turn_id)) {
        fail(error, "That turn has nothing to undo.");
        return NULL;
    }
    g_autofree char *description = undo_describe_turn(db, settings, turn_id);
    g_autoptr(GString) report = g_string_new(NULL);
    if (!restore_turn(db, settings, turn_id, RESTORE_UNDO, report, error))
        return NULL;
    undo_calls(db, settings, turn_id, false, report);
    g_autoptr(Transaction) transaction = db_begin(db);
    undo_calls(db, settings, turn_id, true, report);
    turn_note_undo(db, turn_id, true, true);
    if (report->len == 0)
        g_string_append(report, "- Nothing was left to take back.\n");
    g_autofree char *lasting = list_calls(db, turn_id, reached_outside);
    if (*lasting)
        g_string_append_printf(report, "- Cannot be undone, because it left this machine: %s\n",
                               lasting);
    return db_commit(transaction, error)
               ? g_strdup_printf("Undid %s:\n%s", description, g_strchomp(report->str))
               : NULL;
}
