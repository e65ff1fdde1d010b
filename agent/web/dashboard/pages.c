/* The data behind the dashboard's pages. */
#include "base/text.h"
#include "inbox/condition.h"
#include "inbox/report.h"
#include "inbox/undo.h"
#include "memory/day.h"
#include "schedule/rule_words.h"
#include "schedule/schedule.h"
#include "skills/report.h"
#include "store/browse.h"
#include "store/checkpoints.h"
#include "store/interventions.h"
#include "store/proposals.h"
#include "store/questions.h"
#include "store/timeline.h"
#include "store/trust.h"
#include "store/variables.h"
#include "web/dashboard/api.h"
#include "workspace/turn_diff.h"

#define PLOTTED_DAYS 30
#define RECENT_TURNS 6

/* What the frame around every page shows. */
static bool shell(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) questions = questions_unanswered(call->db);
    int64_t answerable = 0;
    ARRAY_EACH (const Question, question, questions)
        answerable += !question->expires_at || question->expires_at > clock_now();
    g_autoptr(GPtrArray) proposals = proposals_waiting(call->db);
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    cJSON_AddBoolToObject(call->out, "panic", variable_int(call->db, VARIABLE_PANIC) != 0);
    json_add_int(call->out, "questions", answerable);
    json_add_int(call->out, "proposals", proposals->len);
    json_add_text(call->out, "zone", g_time_zone_get_identifier(zone));
    cJSON_AddItemToObject(call->out, "health", condition_json(call->db, call->settings));
    return true;
}

static void add_days(const ApiCall *call)
{
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    cJSON *days = cJSON_AddArrayToObject(call->out, "days");
    int64_t from = clock_start_of_day(clock_now(), zone), until = NEVER;
    for (int i = 0; i < PLOTTED_DAYS; i++) {
        cJSON *day = browse_activity(call->db, from, until);
        g_autofree char *name = day_of(from, zone);
        json_add_text(day, "day", name);
        cJSON_InsertItemInArray(days, 0, day);
        until = from;
        from = clock_days_on(from, -1, zone);
    }
}

static bool overview(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    cJSON_AddItemToObject(call->out, "status", report_status(call->db, call->settings));
    cJSON_AddItemToObject(call->out, "turns",
                          timeline_list(call->db, &(TimelineQuery){NEVER, RECENT_TURNS}));
    add_days(call);
    return true;
}

static bool questions(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    api_add_questions(call, 0);
    cJSON *grants = cJSON_AddArrayToObject(call->out, "grants");
    g_autoptr(GPtrArray) chats = chats_allowed(call->db, NULL);
    ARRAY_EACH (const Chat, chat, chats) {
        g_auto(GStrv) keys = always_list(call->db, chat->id);
        for (char **key = keys; *key; key++) {
            cJSON *row = json_append_object(grants);
            json_add_text(row, "key", *key);
            api_add_chat(call, row, chat->id);
        }
    }
    return true;
}

static bool turns(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    bool only_failed = text_is(web_query(call->request, "filter"), "failed");
    api_add_page(
        call, "turns",
        timeline_list(call->db, &(TimelineQuery){call->before, PAGE_ROWS + 1, only_failed}),
        PAGE_ROWS);
    return true;
}

static bool turn(const ApiCall *call, GError **error)
{
    cJSON *found = timeline_turn(call->db, call->id, error);
    if (!found)
        return api_set_status(error, 404);
    cJSON_AddItemToObject(call->out, "turn", found);
    api_style_own_messages(cJSON_GetObjectItem(found, "events"));
    g_autoptr(GError) problem = NULL;
    g_autofree char *diff = turn_diff(call->db, call->settings, call->id, &problem);
    json_add_text(found, diff ? "diff" : "diff_problem", diff ? diff : problem->message);
    cJSON_AddBoolToObject(found, "is_undoable", turn_is_undoable(call->db, call->id));
    cJSON_AddBoolToObject(found, "is_redoable", turn_is_redoable(call->db, call->id));
    return true;
}

static bool context(const ApiCall *call, GError **error)
{
    cJSON *found = timeline_context(call->db, call->id, error);
    return found ? cJSON_AddItemToObject(call->out, "context", found) : api_set_status(error, 404);
}

static bool changes(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) ids = undo_list_turns(call->db, NULL, PAGE_ROWS);
    cJSON *rows = cJSON_AddArrayToObject(call->out, "changes");
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autofree char *description = undo_describe_turn(call->db, call->settings, id);
        g_autoptr(cJSON) summary = timeline_list(call->db, &(TimelineQuery){id + 1, 1});
        cJSON *row = cJSON_DetachItemFromArray(summary, 0);
        api_add_spans(row, "spans", description);
        cJSON_AddItemToArray(rows, row);
    }
    return true;
}

static bool skills(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    return cJSON_AddItemToObject(call->out, "skills", skills_report(call->db, call->settings));
}

static bool reminders(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    g_autoptr(GPtrArray) pending = reminders_pending(call->db, 0);
    cJSON *rows = cJSON_AddArrayToObject(call->out, "reminders");
    ARRAY_EACH (const Reminder, reminder, pending) {
        cJSON *row = json_append_object(rows);
        json_add_int(row, "id", reminder->id);
        json_add_int(row, "due_at", reminder->due_at);
        json_add_int(row, "job_turn", reminder->job_turn);
        json_add_text(row, "noun", schedule_noun(reminder));
        json_add_text(row, "text", reminder->text);
        g_autofree char *repeat = rule_words(reminder->repeat, zone);
        json_add_text(row, "repeat", repeat);
        json_add_text(row, "taint", reminder->taint);
        json_add_text(row, "watch_url", reminder->watch_url);
        g_autofree char *problem = condition_of_job(call->db, reminder, NULL);
        json_add_text(row, "problem", problem);
        if (reminder->permissions)
            cJSON_AddItemToObject(row, "permissions", json_parse(reminder->permissions, -1, NULL));
        api_add_chat(call, row, reminder->chat_id);
    }
    return true;
}

static bool calls(const ApiCall *call, GError **error)
{
    const char *filter = web_query(call->request, "filter");
    cJSON *rows = browse_calls(call->db, filter ? filter : "all", call->before, PAGE_ROWS + 1);
    if (!rows)
        return api_fail(error, 400, "The filter is all, effects or stopped.");
    bool is_last_page = cJSON_GetArraySize(rows) <= PAGE_ROWS;
    api_add_page(call, "calls", rows, PAGE_ROWS);
    int64_t oldest = is_last_page ? 0 : json_int(cJSON_GetArrayItem(rows, PAGE_ROWS - 1), "id");
    if (!text_is(filter, "stopped"))
        cJSON_AddItemToObject(call->out, "interventions",
                              interventions_between(call->db, oldest, call->before));
    return true;
}

const Endpoint dashboard_pages[] = {
    {"GET shell", shell},
    {"GET overview", overview},
    {"GET questions", questions},
    {"GET turns", turns},
    {"GET turns/#", turn},
    {"GET contexts/#", context},
    {"GET changes", changes},
    {"GET skills", skills},
    {"GET reminders", reminders},
    {"GET calls", calls},
    {0},
};
