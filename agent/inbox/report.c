#include "inbox/report.h"

#include "base/text.h"
#include "inbox/condition.h"
#include "store/calls.h"
#include "store/overview.h"
#include "store/questions.h"
#include "store/recording.h"
#include "store/variables.h"
#include "store/zone.h"
#include "tools/toolbox.h"
#include "turn/model_choice.h"

#define TIME_FORMAT "%a %d %b %H:%M"

static void add_health(cJSON *status, Db *db, const Settings *settings)
{
    cJSON *health = condition_json(db, settings);
    cJSON *list = cJSON_AddArrayToObject(status, "channels");
    JSON_EACH (part, health) {
        if (text_is(json_text(part, "kind"), "model"))
            json_add_text(status, "engine_problem", json_text(part, "problem"));
        if (!text_is(json_text(part, "kind"), "channel"))
            continue;
        cJSON *entry = json_append_object(list);
        json_add_text(entry, "name", json_text(part, "name"));
        json_add_int(entry, "polled_at", json_int(part, "worked_at"));
        if (!text_is(json_text(part, "state"), "stale"))
            json_add_text(entry, "problem", json_text(part, "problem"));
    }
    cJSON_AddItemToObject(status, "health", health);
}

static void add_budget(cJSON *list, const Settings *settings, const char *name, int64_t used)
{
    cJSON *entry = json_append_object(list);
    json_add_text(entry, "name", name);
    json_add_int(entry, "used", used);
    json_add_int(entry, "limit", settings_budget(settings, name));
}

static void add_budgets(cJSON *status, Db *db, const Settings *settings, int64_t today)
{
    cJSON *list = cJSON_AddArrayToObject(status, "budgets");
    add_budget(list, settings, "model", recording_usage_since(db, 0, today).calls);
    for (const Tool *const *tool = built_in_tools; *tool; tool++)
        if (settings_budget(settings, (*tool)->name) >= 0 &&
            (!(*tool)->is_offered || (*tool)->is_offered(settings, db, false)))
            add_budget(list, settings, (*tool)->name,
                       calls_count_since(db, (*tool)->name, 0, today));
}

cJSON *report_status(Db *db, const Settings *settings)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autoptr(GPtrArray) questions = questions_unanswered(db);
    cJSON *status = cJSON_CreateObject();
    cJSON_AddBoolToObject(status, "panic", variable_int(db, VARIABLE_PANIC) != 0);
    json_add_text(status, "engine", model_in_use(db, settings).engine->name);
    json_add_text(status, "zone", g_time_zone_get_identifier(zone));
    add_health(status, db, settings);
    cJSON_AddItemToObject(status, "chats", overview_chats(db));
    json_add_int(status, "questions", questions->len);
    cJSON_AddItemToObject(status, "undelivered",
                          overview_refused(db, clock_now() - UNDELIVERED_SHOWN_MS));
    add_budgets(status, db, settings, clock_start_of_day(clock_now(), zone));
    return status;
}

static char *time_or_never(const cJSON *row, const char *field, GTimeZone *zone)
{
    int64_t time = json_int(row, field);
    return time ? clock_format(time, zone, TIME_FORMAT) : g_strdup("never");
}

static void describe_chat(GString *text, const cJSON *chat, GTimeZone *zone)
{
    g_autofree char *latest = time_or_never(chat, "watermark", zone);
    g_autoptr(GString) line = g_string_new(json_text(chat, "label"));
    g_string_append_printf(line, " on %s: last message %s", json_text(chat, "channel"), latest);
    if (json_int(chat, "waiting"))
        g_string_append_printf(line, ", %d waiting", (int)json_int(chat, "waiting"));
    if (json_int(chat, "unsent"))
        g_string_append_printf(line, ", %d to send", (int)json_int(chat, "unsent"));
    text_append_bullet(text, "%s", line->str);
}

static void describe_part(GString *text, const cJSON *part, GTimeZone *zone)
{
    const char *name = json_text(part, "name"), *problem = json_text(part, "problem");
    bool is_channel = text_is(json_text(part, "kind"), "channel");
    g_autofree char *worked = time_or_never(part, "worked_at", zone);
    g_autofree char *failed = time_or_never(part, "failed_at", zone);
    if (is_channel)
        text_append_bullet(text, "%s%s: last polled %s%s%s", problem ? "⚠ " : "", name, worked,
                           problem ? "; " : "", problem ? problem : "");
    else if (problem && json_int(part, "failed_at"))
        text_append_bullet(text, "⚠ %s (%s): %s", name, failed, problem);
    else if (problem)
        text_append_bullet(text, "⚠ %s: %s", name, problem);
    else if (json_int(part, "worked_at"))
        text_append_bullet(text, "%s: last worked %s", name, worked);
    else
        text_append_bullet(text, "%s: no problem known", name);
}

char *report_status_markdown(Db *db, const Settings *settings)
{
    g_autoptr(cJSON) status = report_status(db, settings);
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    GString *text = g_string_new("**Status**\n");
    text_append_bullet(text, "%s",
                       json_bool(status, "panic") ? "🛑 Actions are paused until /resume"
                                                  : "Actions are allowed");
    text_append_bullet(text, "Engine: %s", json_text(status, "engine"));
    if (json_int(status, "questions"))
        text_append_bullet(text, "Open questions: %d", (int)json_int(status, "questions"));
    JSON_EACH (part, json_get(status, "health"))
        describe_part(text, part, zone);
    const cJSON *chats = json_get(status, "chats");
    g_string_append(text, json_first(chats) ? "\n**Chats**\n" : "\nNo chat is allowed yet.\n");
    JSON_EACH (chat, chats)
        describe_chat(text, chat, zone);
    g_string_append(text, "\n**Today's budgets**\n");
    JSON_EACH (budget, json_get(status, "budgets"))
        text_append_bullet(text, "%s: %d of %d", json_text(budget, "name"),
                           (int)json_int(budget, "used"), (int)json_int(budget, "limit"));
    return g_string_free(text, false);
}

char *report_why_markdown(Db *db, const Settings *settings, const Chat *chat, int64_t limit)
{
    g_autoptr(GTimeZone) zone = zone_get(db, settings);
    g_autoptr(cJSON) messages = overview_fates(db, chat ? chat->id : 0, limit);
    GString *text = g_string_new(json_first(messages) ? "**Latest messages**\n"
                                                      : "No message has arrived yet.\n");
    JSON_EACH (message, messages) {
        g_autofree char *when = time_or_never(message, "sent_at", zone);
        g_autofree char *words = text_one_line(json_text(message, "text"), 40);
        text_append_bullet(text, "%s, %s: \"%s\" → %s", when, json_text(message, "label"),
                           *words ? words : json_text(message, "kind"), json_text(message, "fate"));
    }
    g_autoptr(cJSON) unmatched = overview_unmatched(db);
    if (json_first(unmatched))
        g_string_append(text, "\n**Not read**\n");
    JSON_EACH (row, unmatched)
        text_append_bullet(text, "%s: %s", json_text(row, "address"), json_text(row, "reason"));
    return g_string_free(text, false);
}
