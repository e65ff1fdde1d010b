/* The data behind the dashboard's pages. */
#include "base/text.h"
#include "base/words.h"
#include "inbox/report.h"
#include "inbox/undo.h"
#include "memory/day.h"
#include "schedule/rule_words.h"
#include "schedule/schedule.h"
#include "skills/report.h"
#include "store/browse.h"
#include "store/checkpoints.h"
#include "store/overview.h"
#include "store/proposals.h"
#include "store/questions.h"
#include "store/search.h"
#include "store/search_index.h"
#include "store/timeline.h"
#include "store/variables.h"
#include "web/dashboard/api.h"
#include "workspace/turn_diff.h"

#define PAGE_ROWS 50
#define PLOTTED_DAYS 30
#define RECENT_TURNS 6
#define MAX_SEARCH_BYTES 500
#define MAX_SEARCH_TERMS 12

/* Takes up to PAGE_ROWS + 1 rows: the last only shows that there are more. */
static cJSON *add_page(const ApiCall *call, const char *key, cJSON *rows)
{
    if (cJSON_GetArraySize(rows) > PAGE_ROWS) {
        cJSON_DeleteItemFromArray(rows, PAGE_ROWS);
        json_add_int(call->out, "older", json_int(cJSON_GetArrayItem(rows, PAGE_ROWS - 1), "id"));
    }
    cJSON_AddItemToObject(call->out, key, rows);
    return rows;
}

/* What the frame around every page shows. */
static bool shell(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) questions = questions_open(call->db);
    g_autoptr(GPtrArray) proposals = proposals_waiting(call->db);
    g_autoptr(GTimeZone) zone = zone_get(call->db, call->settings);
    cJSON_AddBoolToObject(call->out, "panic", variable_int(call->db, VARIABLE_PANIC) != 0);
    json_add_int(call->out, "questions", questions->len);
    json_add_int(call->out, "proposals", proposals->len);
    json_add_text(call->out, "zone", g_time_zone_get_identifier(zone));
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
        from = clock_start_of_day(from - 12 * HOUR_MS, zone);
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
    g_autoptr(GPtrArray) open = questions_open(call->db);
    cJSON *rows = cJSON_AddArrayToObject(call->out, "questions");
    for (guint i = 0; i < open->len; i++) {
        const Question *question = open->pdata[i];
        cJSON *row = json_append_object(rows);
        json_add_int(row, "id", question->id);
        json_add_int(row, "turn_id", question->turn_id);
        json_add_int(row, "asked_at", question->asked_at);
        json_add_int(row, "expires_at", question->expires_at);
        json_add_text(row, "choices", question->choices);
        json_add_text(row, "code", question->code);
        api_add_spans(row, "spans", question->text);
        api_add_chat(call, row, question->chat_id);
    }
    return true;
}

static bool turns(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    bool only_failed = text_is(web_query(call->request, "filter"), "failed");
    add_page(call, "turns",
             timeline_list(call->db, &(TimelineQuery){call->before, PAGE_ROWS + 1, only_failed}));
    return true;
}

/* Our own messages are Markdown; all others are shown as they came. */
static void style_own_messages(cJSON *rows)
{
    for (cJSON *row = rows->child; row; row = row->next)
        if (json_int(row, "is_ours") || text_is(json_text(row, "type"), "sent"))
            api_add_spans(row, "spans", json_text(row, "text"));
}

static bool turn(const ApiCall *call, GError **error)
{
    cJSON *found = timeline_turn(call->db, call->id, error);
    if (!found)
        return api_fail_again(error, 404);
    cJSON_AddItemToObject(call->out, "turn", found);
    style_own_messages(cJSON_GetObjectItem(found, "events"));
    g_autoptr(GError) problem = NULL;
    g_autofree char *diff = turn_diff(call->db, call->settings, call->id, &problem);
    json_add_text(found, diff ? "diff" : "diff_problem", diff ? diff : problem->message);
    cJSON_AddBoolToObject(found, "is_undoable", turn_is_undoable(call->db, call->id));
    return true;
}

static bool context(const ApiCall *call, GError **error)
{
    cJSON *found = timeline_context(call->db, call->id, error);
    return found ? cJSON_AddItemToObject(call->out, "context", found) : api_fail_again(error, 404);
}

static bool changes(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) ids = turns_undoable(call->db, PAGE_ROWS);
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

static bool chats(const ApiCall *call, G_GNUC_UNUSED GError **error)
{
    cJSON *rows = browse_chats(call->db);
    style_own_messages(rows);
    for (cJSON *row = rows->child; row; row = row->next)
        api_add_chat(call, row, json_int(row, "id"));
    cJSON_AddItemToObject(call->out, "chats", rows);
    cJSON_AddItemToObject(call->out, "unmatched", overview_unmatched(call->db));
    return true;
}

static bool chat(const ApiCall *call, GError **error)
{
    api_add_chat(call, call->out, call->id);
    if (!json_text(call->out, "chat"))
        return api_fail(error, 404, "There is no such chat.");
    int64_t sought = 0;
    if (!api_query_id(call, "at", &sought, error))
        return false;
    int64_t before =
        sought ? browse_page_past(call->db, call->id, sought, PAGE_ROWS / 2) : call->before;
    style_own_messages(
        add_page(call, "messages", browse_messages(call->db, call->id, before, PAGE_ROWS + 1)));
    return chats(call, error);
}

static bool search(const ApiCall *call, GError **error)
{
    const char *typed = web_query(call->request, "q");
    if (!typed || !g_utf8_validate(typed, -1, NULL) || strlen(typed) > MAX_SEARCH_BYTES)
        return api_fail(error, 400,
                        "Search for text of at most " G_STRINGIFY(MAX_SEARCH_BYTES) " bytes.");
    cJSON *rows = cJSON_AddArrayToObject(call->out, "messages");
    g_auto(GStrv) terms = words_terms(typed, MAX_SEARCH_TERMS);
    if (!*terms)
        return true;
    search_index_catch_up(call->db);
    g_autoptr(GPtrArray) found = search_all(call->db, terms, &(SearchScope){0}, PAGE_ROWS);
    for (guint i = 0; i < found->len; i++) {
        const FoundMessage *message = found->pdata[i];
        cJSON *row = json_append_object(rows);
        json_add_int(row, "id", message->id);
        json_add_int(row, "sent_at", message->sent_at);
        json_add_text(row, "sender", message->is_ours ? "cronclaw" : message->sender);
        json_add_text(row, "text", message->text);
        if (message->is_ours)
            api_add_spans(row, "spans", message->text);
        api_add_chat(call, row, message->chat_id);
        if (i + 1 == PAGE_ROWS)
            cJSON_AddTrueToObject(call->out, "is_cut");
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
    for (guint i = 0; i < pending->len; i++) {
        const Reminder *reminder = pending->pdata[i];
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
    return rows ? add_page(call, "calls", rows) != NULL
                : api_fail(error, 400, "The filter is all, effects or stopped.");
}

const Endpoint dashboard_pages[] = {
    {"GET shell", shell},         {"GET overview", overview},
    {"GET questions", questions}, {"GET turns", turns},
    {"GET turns/#", turn},        {"GET contexts/#", context},
    {"GET changes", changes},     {"GET chats", chats},
    {"GET chats/#", chat},        {"GET search", search},
    {"GET skills", skills},       {"GET reminders", reminders},
    {"GET calls", calls},         {0},
};
