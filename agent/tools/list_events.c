#include "base/clock.h"
#include "base/text.h"
#include "calendar/show.h"
#include "schedule/said_at.h"
#include "schedule/when.h"
#include "tools/shared/event_call.h"

#define USUAL_DAYS 7
#define SEARCHED_DAYS 365
#define MAX_DAYS 731

typedef struct {
    Period period;
    bool has_hours;
} Range;

static bool read_range(const ToolContext *context, Range *range, GError **error)
{
    const char *first = argument_text(context, "from"), *last = argument_text(context, "to");
    GTimeZone *zone = context->zone;
    int64_t now = said_at_turn(context->db, context->turn);
    Moment from, to = {0};
    if (!when_locate(text_is_set(first) ? first : "today", zone, now, now, &from, error))
        return false;
    int days = text_is_set(argument_text(context, "query")) ? SEARCHED_DAYS
               : text_is_set(first)                         ? 1
                                                            : USUAL_DAYS;
    if (text_is_set(last) &&
        !when_locate(last, zone, *last == '+' ? from.at : now, from.at, &to, error))
        return false;
    /* In "from Saturday to Monday" said on a Monday, the next one is meant. */
    if (to.at && to.at < from.at && !when_locate(last, zone, from.at, from.at, &to, error))
        return false;
    int64_t until = to.has_clock ? to.at
                    : to.has_day ? stamp_shift(to.at, DAY_MS, zone)
                                 : clock_days_on(from.at, days, zone);
    *range = (Range){{from.at, until}, to.has_clock && until - from.at < DAY_MS - MINUTE_MS};
    if (argument_int(context, "free") > 0)
        range->period.from = CLAMP(now - now % MINUTE_MS, from.at, until - 1);
    return until <= from.at ? fail(error, "\"to\" must be later than \"from\"")
                            : until - from.at <= MAX_DAYS * DAY_MS + HOUR_MS ||
                                  fail(error, "ask for two years at most");
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    intent->summary = g_strdup("look at the calendar");
    return read_range(context, &(Range){0}, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    Range range;
    if (!read_range(context, &range, error))
        return false;
    g_autoptr(Account) account = account_new(context->settings, context->db, NULL);
    g_autoptr(Agenda) agenda = agenda_read(account, range.period, context->zone);
    result->taint = g_strdup(CALENDAR_TAINT);
    if (!agenda->calendars_read)
        return fail(error, "%s", g_strchomp(agenda->gaps->str));
    int64_t minutes = CLAMP(argument_int(context, "free"), 0, DAY_MS / MINUTE_MS);
    if (!minutes && argument_text(context, "query"))
        agenda_filter(agenda, argument_text(context, "query"));
    if (!minutes)
        agenda_number(agenda, context->db);
    g_autofree char *text = minutes ? show_free_time(agenda, minutes * MINUTE_MS, !range.has_hours)
                                    : show_agenda(agenda);
    result->text = tool_excerpt(context, text, error);
    return result->text != NULL;
}

static bool is_offered(const Settings *settings, G_GNUC_UNUSED Db *db, G_GNUC_UNUSED bool is_guest)
{
    return calendar_is_set_up(settings);
}

static const ToolParameter parameters[] = {
    {"from", "string", false, "YYYY-MM-DD[THH:MM], today, tomorrow, friday"},
    {"to", "string", false, "Included"},
    {"query", "string"},
    {"free", "integer", false, "Minutes: list free time instead"},
    OFFSET_PARAMETER,
    {0},
};

const Tool list_events_tool = {
    .name = "list_events",
    .description = "Look at the owner's calendar.",
    .parameters = parameters,
    .is_offered = is_offered,
    .effect = EFFECT_LOOK,
    .inspect = inspect,
    .run = run,
};
