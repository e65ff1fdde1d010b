/* `cronclaw runs`: the flight recorder in a terminal. */
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "store/timeline.h"
#include "store/zone.h"

#include <stdio.h>

#define MAX_LIMIT 10000
#define LINE_BYTES 600

/* Recorded text is untrusted, so none of its control characters may reach the terminal. */
G_GNUC_PRINTF(2, 3) static void print_line(const char *margin, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMATTED(format);
    g_autofree char *line = text_one_line(text, LINE_BYTES);
    printf("%9s %s\n", margin, line);
}

static const char *field(const cJSON *row, const char *name)
{
    return json_text(row, name) ? json_text(row, name) : "";
}

static double seconds(int64_t milliseconds)
{
    return (double)milliseconds / SECOND_MS;
}

static void print_list(const cJSON *turns, GTimeZone *zone)
{
    puts(json_first(turns)
             ? "     ID  STARTED       STATE    STEPS   TOKENS    MODEL  CHAT: REQUEST"
             : "No run has been recorded yet.");
    JSON_EACH (turn, turns) {
        g_autofree char *time = clock_format(json_int(turn, "created_at"), zone, "%d %b %H:%M");
        g_autofree char *chat = text_one_line(field(turn, "chat"), 24);
        g_autofree char *request = text_one_line(field(turn, "request"), 60);
        printf("%7" G_GINT64_FORMAT "  %s  %-8s %5d %8" G_GINT64_FORMAT " %7.1fs  %s: %s\n",
               json_int(turn, "id"), time, field(turn, "state"), (int)json_int(turn, "steps"),
               json_int(turn, "input_tokens") + json_int(turn, "output_tokens"),
               seconds(json_int(turn, "model_ms")), chat, request);
    }
}

static void print_event(const cJSON *event, int64_t start)
{
    static const char *const details[] = {"nudge",   "outcome", "text",  "arguments",
                                          "risk",    "reasons", "taint", "mandate",
                                          "verdict", "result",  "fate"};
    g_autofree char *time = g_strdup_printf("%+.1fs", seconds(json_int(event, "at") - start));
    const char *type = field(event, "type");
    if (text_is(type, "run"))
        print_line(time, "%s requested from %s %s", field(event, "purpose"), field(event, "engine"),
                   field(event, "model"));
    else if (text_is(type, "step"))
        print_line(time, "model step: %d tokens in, %d out, %.1fs",
                   (int)json_int(event, "input_tokens"), (int)json_int(event, "output_tokens"),
                   seconds(json_int(event, "duration_ms")));
    else if (text_is(type, "call"))
        print_line(time, "call %s: %s (%s)", field(event, "tool"), field(event, "summary"),
                   field(event, "state"));
    else
        print_line(time, "%s %s", type, field(event, "sender"));
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
        if (*field(event, details[i]))
            print_line("", "| %s: %s", details[i], field(event, details[i]));
    JSON_EACH (call, json_get(event, "calls"))
        print_line("", "| calls: %s %s", field(call, "name"), field(call, "arguments"));
}

static void print_turn(const cJSON *turn, GTimeZone *zone)
{
    int64_t start = json_int(turn, "created_at");
    g_autofree char *time = clock_format(start, zone, "%a %d %b %Y %H:%M:%S");
    g_autofree char *title = g_strdup_printf("Run %" G_GINT64_FORMAT, json_int(turn, "id"));
    print_line(title, "in %s, %s: %s", field(turn, "chat"), time, field(turn, "state"));
    if (!text_is(field(turn, "kind"), "chat"))
        print_line(field(turn, "kind"), "%s", field(turn, "request"));
    if (json_text(turn, "problem"))
        print_line("problem", "%s", field(turn, "problem"));
    JSON_EACH (event, json_get(turn, "events"))
        print_event(event, start);
}

static void add_contexts(Db *db, cJSON *turn)
{
    for (cJSON *event = cJSON_GetObjectItem(turn, "events")->child; event; event = event->next)
        if (text_is(json_text(event, "type"), "run"))
            cJSON_AddItemToObject(event, "context",
                                  timeline_context(db, json_int(event, "id"), NULL));
}

static gboolean as_json;
static int limit = 20;
static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON; with an ID, the whole context too"},
    {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "List this many (default 20)", "N"},
    {0},
};

static bool run(Home *home, char **arguments, GError **error)
{
    int64_t id = 0;
    if (*arguments && !cli_parse_turn_id(*arguments, &id, error))
        return false;
    if (limit < 1 || limit > MAX_LIMIT)
        return fail_as(error, ERROR_USAGE, "--limit is %d; expected 1 to %d", limit, MAX_LIMIT);

    g_autoptr(cJSON) found = id ? timeline_turn(home->db, id, error)
                                : timeline_list(home->db, &(TimelineQuery){NEVER, limit});
    if (found && id && as_json)
        add_contexts(home->db, found);
    g_autoptr(GTimeZone) zone = zone_get(home->db, home->settings);
    if (!found || !db_check(home->db, error))
        return false;
    g_autofree char *json = as_json ? cJSON_Print(found) : NULL;
    if (json)
        puts(json);
    else if (id)
        print_turn(found, zone);
    else
        print_list(found, zone);
    return true;
}

const CliCommand runs_cli = {"runs",
                             "[ID]",
                             "List the recorded runs, or show one step by step",
                             run,
                             home_open_as_is,
                             options,
                             .max_arguments = 1};
