#include "inbox/undo.h"

#include "base/clock.h"
#include "base/text.h"
#include "memory/undo.h"
#include "safety/shell_risk.h"
#include "schedule/undo.h"
#include "store/calls.h"
#include "store/checkpoints.h"
#include "store/zone.h"
#include "workspace/restore.h"

#define MAX_CALLS_SHOWN 5

static bool has_run(const Call *call)
{
    return text_is(call->state, "done") || text_is(call->state, "failed") ||
           text_is(call->state, "interrupted") || text_is(call->state, "running");
}

static bool had_effect(const Call *call)
{
    return call->is_effect && has_run(call);
}

static bool used_network(const Call *call)
{
    g_autoptr(cJSON) arguments = json_parse(call->arguments, -1, NULL);
    const char *command = json_text(arguments, "command");
    g_auto(Intent) intent = {0};
    if (command)
        shell_rate(command, &intent);
    return intent.uses_network;
}

/* Whatever is not known to stay at home is taken to have left it, MCP tools included. */
static bool reached_outside(const Call *call)
{
    static const char *const local[] = {
        "write_file", "remember", "set_reminder", "cancel_reminder", "schedule_job",
        "use_skill",  NULL};
    if (text_is(call->tool, "send_file"))
        return text_is(call->state, "done");
    if (text_is(call->tool, "run_shell"))
        return has_run(call) && used_network(call);
    return had_effect(call) && !g_strv_contains(local, call->tool);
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
    if (!restore_turn(db, settings, turn_id, report, error))
        return NULL;
    g_autoptr(Transaction) transaction = db_begin(db);
    memory_undo_turn(db, settings, turn_id, report);
    schedule_undo_turn(db, turn_id, report);
    turn_mark_undone(db, turn_id);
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
