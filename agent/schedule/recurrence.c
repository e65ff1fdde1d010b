#include "schedule/recurrence.h"

#include "base/text.h"

#include <libical/ical.h>
#include <string.h>

#define MIN_INTERVAL_MINUTES 5
#define MAX_TIMES_A_DAY 48
#define MAX_RULE_BYTES 250
#define DAY_MINUTES (24 * 60)
#define SHORTEST_MONTH 28
#define END_OF_TIME INT64_C(7258118400000) /* The year 2200. */

typedef struct icalrecurrencetype Rule;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(icalrecur_iterator, icalrecur_iterator_free)

/* Minutes come before months, so that "30m" means minutes. */
static const struct {
    const char *noun, *adverb, *rule;
} units[] = {
    {"minute", NULL, "FREQ=MINUTELY"},
    {"hour", "hourly", "FREQ=HOURLY"},
    {"day", "daily", "FREQ=DAILY"},
    {"week", "weekly", "FREQ=WEEKLY"},
    {"weekday", "weekdays", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"},
    {"fortnight", "fortnightly", "FREQ=WEEKLY;INTERVAL=2"},
    {"month", "monthly", "FREQ=MONTHLY"},
    {"quarter", "quarterly", "FREQ=MONTHLY;INTERVAL=3"},
    {"year", "yearly", "FREQ=YEARLY"},
};

static char *rule_of_words(const char *typed)
{
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*(?:every\\s+)?([1-9][0-9]{0,2}|other\\b|)\\s*([a-z]+?)s?\\s*$", lower, 0, 0);
    if (g_strv_length(parts) < 3)
        return NULL;
    int count = text_is(parts[1], "other") ? 2 : (int)g_ascii_strtoll(parts[1], NULL, 10);
    const char *word = text_is(parts[2], "hr") ? "hour" : parts[2];
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (!g_str_has_prefix(units[i].noun, word) && !text_is(units[i].adverb, word))
            continue;
        if (count <= 1)
            return g_strdup(units[i].rule);
        return strchr(units[i].rule, ';') ? NULL
                                          : g_strdup_printf("%s;INTERVAL=%d", units[i].rule, count);
    }
    return NULL;
}

static int count_of(const short *values, int room)
{
    int count = 0;
    while (count < room && values[count] != ICAL_RECURRENCE_ARRAY_MAX)
        count++;
    return count;
}

static int times_a_day(const Rule *rule)
{
    return MAX(count_of(rule->by_hour, ICAL_BY_HOUR_SIZE), 1) *
           MAX(count_of(rule->by_minute, ICAL_BY_MINUTE_SIZE), 1);
}

/* 0 for a rule that follows the calendar. */
static int64_t elapsed_minutes(const Rule *rule)
{
    return (int64_t)rule->interval * (rule->freq == ICAL_HOURLY_RECURRENCE     ? 60
                                      : rule->freq == ICAL_MINUTELY_RECURRENCE ? 1
                                                                               : 0);
}

/* Rules come from strangers too, so this refuses those that libical gets wrong or stalls on. */
static bool parse(const char *text, Rule *rule, GError **error)
{
    if (strlen(text) > MAX_RULE_BYTES || strstr(text, "RSCALE"))
        return fail(error, "that rule is not supported");
    *rule = icalrecurrencetype_from_string(text);
    icalmemory_free_buffer(g_steal_pointer(&rule->rscale));
    int64_t minutes = elapsed_minutes(rule);
    if (rule->freq == ICAL_NO_RECURRENCE || rule->interval < 1 || rule->count < 0)
        return fail(error, "a repeat is such as daily, weekdays, \"every 2 weeks\", or an RFC 5545 "
                           "rule such as FREQ=MONTHLY;BYDAY=1FR");
    if (rule->freq == ICAL_SECONDLY_RECURRENCE || (minutes && minutes < MIN_INTERVAL_MINUTES) ||
        count_of(rule->by_second, ICAL_BY_SECOND_SIZE) > 1)
        return fail(error, "nothing repeats more often than every %d minutes",
                    MIN_INTERVAL_MINUTES);
    if (times_a_day(rule) > MAX_TIMES_A_DAY)
        return fail(error, "a rule can list %d times a day at most", MAX_TIMES_A_DAY);
    if (minutes && strstr(text, "BY"))
        return fail(error, "for certain hours or days, use FREQ=DAILY with BYHOUR and BYDAY");
    if (rule->freq < ICAL_MONTHLY_RECURRENCE && strstr(text, "BYSETPOS"))
        return fail(error, "BYSETPOS needs a monthly or yearly rule");
    return true;
}

char *recurrence_normalize(const char *typed, GError **error)
{
    g_autofree char *worded = strlen(typed) <= MAX_RULE_BYTES ? rule_of_words(typed) : NULL;
    g_autofree char *upper = g_strstrip(g_ascii_strup(worded ? worded : typed, -1));
    Rule rule = {0};
    if (!parse(g_str_has_prefix(upper, "RRULE:") ? strchr(upper, ':') + 1 : upper, &rule, error))
        return NULL;
    rule.by_second[0] = ICAL_RECURRENCE_ARRAY_MAX;
    return icalrecurrencetype_as_string_r(&rule);
}

static bool is_part(const char *part, const char *name)
{
    return g_str_has_prefix(part, name) && part[strlen(name)] == '=';
}

char *recurrence_part(const char *rule, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(rule ? rule : "", ";", -1);
    for (char **part = parts; *part; part++)
        if (is_part(*part, name))
            return g_strdup(*part + strlen(name) + 1);
    return NULL;
}

bool recurrence_has(const char *rule, const char *name)
{
    g_autofree char *value = recurrence_part(rule, name);
    return value != NULL;
}

void recurrence_set_part(char **rule, const char *name, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(*rule, ";", -1);
    g_autoptr(GString) changed = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (!is_part(*part, name))
            text_append_item(changed, ";", *part);
    if (value)
        g_string_append_printf(changed, ";%s=%s", name, value);
    text_replace(rule, changed->str);
}

bool recurrence_is_elapsed(const char *text)
{
    Rule rule = {0};
    return text && parse(text, &rule, NULL) && elapsed_minutes(&rule);
}

bool recurrence_is_within_day(const char *text)
{
    Rule rule = {0};
    if (!text || !parse(text, &rule, NULL))
        return false;
    int64_t minutes = elapsed_minutes(&rule);
    return minutes ? minutes < DAY_MINUTES : times_a_day(&rule) > 1;
}

/* Wall times are held as UTC, where every day has 24 hours. */
static GDateTime *read_wall(const char *wall)
{
    g_autofree char *iso = g_strconcat(wall, ":00Z", NULL);
    return g_date_time_new_from_iso8601(iso, NULL);
}

static icaltimetype floating_time(GDateTime *wall)
{
    icaltimetype time = icaltime_null_time();
    g_date_time_get_ymd(wall, &time.year, &time.month, &time.day);
    time.hour = g_date_time_get_hour(wall);
    time.minute = g_date_time_get_minute(wall);
    return time;
}

static int64_t moment_of(icaltimetype wall, GTimeZone *zone)
{
    g_autoptr(GDateTime) local =
        g_date_time_new(zone, wall.year, wall.month, wall.day, wall.hour, wall.minute, 0);
    return local ? g_date_time_to_unix(local) * SECOND_MS : NEVER;
}

int64_t recurrence_moment(const char *wall, GTimeZone *zone)
{
    g_autoptr(GDateTime) time = read_wall(wall);
    return time ? moment_of(floating_time(time), zone) : NEVER;
}

char *recurrence_fit_short_months(const char *text, const char *start)
{
    char *fitted = g_strdup(text);
    g_autoptr(GDateTime) first = read_wall(start);
    Rule rule = {0};
    if (!first || !parse(text, &rule, NULL) || rule.freq < ICAL_MONTHLY_RECURRENCE ||
        g_regex_match_simple("BY(DAY|SETPOS|YEARDAY|WEEKNO)|BYMONTH(DAY)?=[-\\d]+,", text, 0, 0))
        return fitted;
    bool names_day = recurrence_has(text, "BYMONTHDAY");
    bool names_month = recurrence_has(text, "BYMONTH");
    int day = names_day ? rule.by_month_day[0] : g_date_time_get_day_of_month(first);
    int month = names_month ? rule.by_month[0] : g_date_time_get_month(first);
    if (rule.freq == ICAL_YEARLY_RECURRENCE || names_month) {
        if (month != G_DATE_FEBRUARY || day != SHORTEST_MONTH + 1)
            return fitted;
        recurrence_set_part(&fitted, "BYMONTH", "2");
        recurrence_set_part(&fitted, "BYMONTHDAY", "-1");
    } else if (day > SHORTEST_MONTH) {
        static const char *const days[] = {"28,29", "28,29,30", "-1"};
        recurrence_set_part(&fitted, "BYMONTHDAY", days[MIN(day - SHORTEST_MONTH, 3) - 1]);
        recurrence_set_part(&fitted, "BYSETPOS", day < 31 ? "-1" : NULL);
    }
    return fitted;
}

int64_t recurrence_until(const char *rule, GTimeZone *zone)
{
    g_autofree char *written = recurrence_part(rule, "UNTIL");
    icaltimetype until = written ? icaltime_from_string(written) : icaltime_null_time();
    if (icaltime_is_null_time(until))
        return NEVER;
    if (until.is_date) {
        until.hour = 23;
        until.minute = 59;
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return moment_of(until, icaltime_is_utc(until) ? utc : zone);
}

typedef struct {
    int64_t after, before;
    guint limit;
    GArray *moments;
} Wanted;

static void expand_elapsed(const Rule *rule, int64_t interval, int64_t first_at, Wanted *wanted)
{
    int64_t step = wanted->after < first_at ? 0 : (wanted->after - first_at) / interval + 1;
    for (; wanted->limit && (!rule->count || step < rule->count); step++, wanted->limit--) {
        int64_t moment = first_at + step * interval;
        if (moment >= wanted->before)
            return;
        g_array_append_val(wanted->moments, moment);
    }
}

/* Whole periods are skipped, since a rule from years ago would be walked day by day. */
static GDateTime *skip_ahead(const Rule *rule, GDateTime *first, int64_t after)
{
    int64_t days = (after - g_date_time_to_unix(first) * SECOND_MS) / DAY_MS - 2;
    int period = rule->interval * (rule->freq == ICAL_WEEKLY_RECURRENCE ? 7 : 1);
    bool can_skip = !rule->count && rule->freq < ICAL_MONTHLY_RECURRENCE && days > 0;
    return g_date_time_add_days(first, can_skip ? (int)(days - days % period) : 0);
}

/* libical walks wall times, since with a zone it carries a skipped hour over to the next day. */
static void expand_by_calendar(Rule rule, GDateTime *first, GTimeZone *zone, Wanted *wanted)
{
    g_autoptr(GDateTime) from = skip_ahead(&rule, first, wanted->after);
    g_autoptr(GDateTime) until = clock_in_zone(wanted->before + DAY_MS, zone);
    int left = rule.count ? rule.count : G_MAXINT;
    rule.count = 0;
    rule.until = floating_time(until);
    g_autoptr(icalrecur_iterator) walk = icalrecur_iterator_new(rule, floating_time(from));
    for (int64_t last = wanted->after; walk && wanted->limit && left > 0; left--) {
        int64_t moment = moment_of(icalrecur_iterator_next(walk), zone);
        if (moment >= wanted->before)
            return;
        if (moment > last) {
            g_array_append_val(wanted->moments, moment);
            wanted->limit--;
            last = moment;
        }
    }
}

bool recurrence_expand(const char *start, const char *text, GTimeZone *zone, int64_t after,
                       int64_t before, guint limit, GArray *moments)
{
    g_autoptr(GDateTime) first = read_wall(start);
    Rule rule = {0};
    if (!first || !parse(text, &rule, NULL))
        return false;
    int64_t last = MIN(recurrence_until(text, zone), END_OF_TIME);
    Wanted wanted = {after, MIN(before, last + 1), limit, moments};
    if (after >= last)
        return true;
    int64_t interval = elapsed_minutes(&rule) * MINUTE_MS;
    if (interval)
        expand_elapsed(&rule, interval, moment_of(floating_time(first), zone), &wanted);
    else
        expand_by_calendar(rule, first, zone, &wanted);
    return true;
}

int64_t recurrence_next(const char *start, const char *rule, GTimeZone *zone, int64_t after)
{
    if (!rule) {
        int64_t moment = recurrence_moment(start, zone);
        return moment > after ? moment : NEVER;
    }
    g_autofree char *fitted = recurrence_fit_short_months(rule, start);
    g_autoptr(GArray) moments = g_array_new(false, false, sizeof(int64_t));
    recurrence_expand(start, fitted, zone, after, NEVER, 1, moments);
    return moments->len ? g_array_index(moments, int64_t, 0) : NEVER;
}

char *recurrence_left_after(const char *start, const char *rule, GTimeZone *zone, int64_t after)
{
    char *rest = g_strdup(rule);
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(int64_t));
    if (recurrence_has(rule, "COUNT") &&
        recurrence_expand(start, rule, zone, after, NEVER, G_MAXINT, left)) {
        g_autofree char *count = g_strdup_printf("%u", MAX(left->len, 1));
        recurrence_set_part(&rest, "COUNT", count);
    }
    return rest;
}
