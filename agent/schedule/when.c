#include "schedule/when.h"

#include "base/text.h"
#include "schedule/recurrence.h"
#include "schedule/rule_words.h"
#include "schedule/time_words.h"
#include "schedule/zone_names.h"

#include <string.h>

#define DEFAULT_HOUR 9
#define AFTERNOON_ENDS 17
#define LAST_YEAR 2199
#define MAX_SENTENCE_BYTES 4096
#define DATE_FORMAT "%A %-d %B %Y at %H:%M"

void when_clear(When *when)
{
    g_free(when->start);
    g_free(when->repeat);
    *when = (When){0};
}

static bool is_on(const GDate *date, const TimeWords *words)
{
    return (!words->day || g_date_get_day(date) == words->day) &&
           (!words->month || (int)g_date_get_month(date) == words->month) &&
           (!words->weekdays || words->weekdays & 1U << (g_date_get_weekday(date) - 1));
}

/* Moves a day at a time to the nearest date that the words describe. */
static bool seek(GDate *date, const TimeWords *words, void (*step)(GDate *date, guint days))
{
    /* Leap days can be eight years apart. */
    for (int i = 0; i < 8 * 366 && !is_on(date, words); i++)
        step(date, 1);
    return is_on(date, words);
}

static char *wall_time(const GDate *date, int hour, int minute)
{
    return g_strdup_printf("%04d-%02d-%02dT%02d:%02d", g_date_get_year(date),
                           g_date_get_month(date), g_date_get_day(date), hour, minute);
}

static bool find_date(const TimeWords *words, const char *repeat, GDate *date, GError **error)
{
    TimeWords numbers = {.day = words->day, .month = words->month};
    if (words->year) {
        GDateMonth month = (GDateMonth)words->month;
        if (!g_date_valid_dmy((GDateDay)words->day, month, (GDateYear)words->year))
            return fail(error, "there is no such date");
        g_date_set_dmy(date, (GDateDay)words->day, month, (GDateYear)words->year);
    } else if (words->has_days_ahead) {
        g_date_add_months(date, (guint)words->months_ahead);
        g_date_add_days(date, (guint)words->days_ahead);
    } else if (words->day) {
        /* Counting from an earlier 31st lets this month's last day be the first occurrence. */
        g_autofree char *frequency = recurrence_part(repeat, "FREQ");
        bool looks_back = text_is(frequency, words->month ? "YEARLY" : "MONTHLY") &&
                          !recurrence_has(repeat, "INTERVAL");
        if (!seek(date, &numbers, looks_back ? g_date_subtract_days : g_date_add_days))
            return fail(error, "there is no such date");
    } else {
        g_date_add_days(date, words->is_next);
        seek(date, words, g_date_add_days);
    }
    /* A repeat only begins on that date. */
    return recurrence_has(repeat, "BYDAY") ||
           is_on(date, &(TimeWords){.weekdays = words->weekdays}) ||
           fail(error, "that date is not on that weekday");
}

/* "Tonight at 12" and "Friday night at 1am" are on the next day. */
static bool is_after_midnight(const TimeWords *words)
{
    bool is_early = words->has_half ? words->hour < 12 : words->hour < 5 || words->hour == 12;
    return words->has_clock && words->usual_hour > AFTERNOON_ENDS && is_early;
}

static int likely_hour(const TimeWords *words, bool is_unbound)
{
    if (!words->has_clock)
        return words->usual_hour ? words->usual_hour : DEFAULT_HOUR;
    if (is_after_midnight(words))
        return words->hour % 12;
    /* "Every day at 6:30" is an alarm, and "every day at 6" is dinner. */
    int first_morning_hour = words->has_minutes ? 5 : 7;
    bool is_late = words->usual_hour
                       ? words->usual_hour > 12 && words->hour < 12 && !words->has_half
                       : words->is_half_unknown && !is_unbound && words->hour < first_morning_hour;
    return words->hour + (is_late ? 12 : 0);
}

static bool names_day(const TimeWords *words)
{
    return words->day || words->weekdays || words->has_days_ahead;
}

static GDate date_at(int64_t time, GTimeZone *zone)
{
    g_autoptr(GDateTime) local = clock_in_zone(time, zone);
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)g_date_time_get_day_of_month(local),
                   (GDateMonth)g_date_time_get_month(local),
                   (GDateYear)g_date_time_get_year(local));
    return date;
}

static bool find_start(const TimeWords *words, GTimeZone *zone, int64_t now, When *when,
                       GError **error)
{
    g_autoptr(GDateTime) local = clock_in_zone(now, zone);
    GDate date = date_at(now, zone);
    if (!find_date(words, when->repeat, &date, error))
        return false;
    bool names_clock = words->has_clock || words->usual_hour;
    if (!names_clock &&
        (words->is_relative || (!names_day(words) && recurrence_is_elapsed(when->repeat)))) {
        when->start = wall_time(&date, g_date_time_get_hour(local), g_date_time_get_minute(local));
        return true;
    }

    int hour = likely_hour(words, !names_day(words) && !when->repeat);
    if (is_after_midnight(words) && names_day(words))
        g_date_add_days(&date, 1);
    when->start = wall_time(&date, hour, words->minute);
    if (recurrence_next(when->start, NULL, zone, now) != NEVER)
        return true;
    g_autofree char *later = wall_time(&date, hour % 12 + 12, words->minute);
    if (words->is_half_unknown && !words->usual_hour && !when->repeat &&
        recurrence_next(later, NULL, zone, now) != NEVER) {
        text_replace(&when->start, later);
        return true;
    }
    bool is_fixed = words->year || words->has_days_ahead ||
                    (when->repeat && (words->day || recurrence_is_within_day(when->repeat)));
    if (!is_fixed) {
        g_date_add_days(&date, 1);
        seek(&date, words, g_date_add_days);
        g_free(when->start);
        when->start = wall_time(&date, hour, words->minute);
    }
    return true;
}

static void set_number(char **rule, const char *name, int number)
{
    g_autofree char *digits = g_strdup_printf("%d", number);
    recurrence_set_part(rule, name, digits);
}

static bool add_weekdays(const TimeWords *words, char **rule, GError **error)
{
    static const char *const names[] = {"MO", "TU", "WE", "TH", "FR", "SA", "SU"};
    g_autofree char *listed = recurrence_part(*rule, "BYDAY");
    unsigned days = words->weekdays ? words->weekdays : listed ? WORKING_DAYS : EVERY_DAY;
    days &= ~words->skipped_weekdays;
    bool is_several = words->weekdays & (words->weekdays - 1);
    /* One weekday only says where the repeat starts. */
    if (!words->position && !words->skipped_weekdays && !is_several)
        return true;
    if (!*rule || !days || (!words->position && strstr(*rule, "MONTHLY")))
        return fail(error,
                    "several days need a weekly repeat, as in \"every Monday and Thursday\"");
    g_autoptr(GString) list = g_string_new(NULL);
    if (words->position && !is_several)
        g_string_append_printf(list, "%d", words->position);
    for (guint day = 0, count = 0; day < G_N_ELEMENTS(names); day++)
        if (days & 1U << day)
            g_string_append_printf(list, "%s%s", count++ ? "," : "", names[day]);
    if (words->position && days == EVERY_DAY) {
        set_number(rule, "BYMONTHDAY", words->position);
        return true;
    }
    recurrence_set_part(rule, "BYDAY", list->str);
    if (words->position && is_several)
        set_number(rule, "BYSETPOS", words->position);
    return true;
}

/* The time of day is kept in the start, where it can be changed, unless the rule lists several. */
static void move_clock_out(TimeWords *words, char **rule)
{
    g_autofree char *hours = recurrence_part(*rule, "BYHOUR");
    g_autofree char *minutes = recurrence_part(*rule, "BYMINUTE");
    if (!hours || (minutes && strchr(minutes, ',')))
        return;
    words->has_clock = true;
    words->is_half_unknown = false;
    words->usual_hour = 0;
    words->hour = (int)g_ascii_strtoll(hours, NULL, 10);
    words->minute = minutes ? (int)g_ascii_strtoll(minutes, NULL, 10) : words->minute;
    set_number(rule, "BYMINUTE", words->minute);
    if (!strchr(hours, ',')) {
        recurrence_set_part(rule, "BYHOUR", NULL);
        recurrence_set_part(rule, "BYMINUTE", NULL);
    }
}

/* "Until Friday" includes Friday, and "for 5 days" counts from the first occurrence. */
static bool add_until(const TimeWords *words, GTimeZone *zone, int64_t now, When *when,
                      GError **error)
{
    TimeWords last = {0};
    time_words_read(words->until, &last);
    if (!last.has_clock && !last.is_relative) {
        last.has_clock = true;
        last.hour = 23;
        last.minute = 59;
    }
    int64_t from = words->ends_before || !names_day(&last) ? when->due_at : now;
    g_auto(When) end = {0};
    if (!find_start(&last, zone, from, &end, error))
        return false;
    int64_t moment = MIN(recurrence_moment(end.start, zone), NEVER / 2) + last.ms_ahead;
    if (words->ends_before && !recurrence_is_within_day(when->repeat))
        moment = clock_start_of_day(moment, zone);
    g_autofree char *until =
        clock_format(moment - (words->ends_before ? MINUTE_MS : 0), zone, "%Y%m%dT%H%M59");
    recurrence_set_part(&when->repeat, "UNTIL", until);
    return moment >= when->due_at || fail(error, "that would end before its first time");
}

/* A count begins with the first occurrence that is still to come. */
static void start_at_first(When *when, GTimeZone *zone)
{
    char *fitted = recurrence_fit_short_months(when->repeat, when->start);
    g_free(when->repeat);
    when->repeat = fitted;
    g_autofree char *first = clock_format(when->due_at, zone, WALL_FORMAT);
    size_t length = recurrence_is_within_day(fitted) || recurrence_is_elapsed(fitted)
                        ? strlen(first)
                        : strcspn(first, "T");
    memcpy(when->start, first, length);
}

static bool add_end(const TimeWords *words, GTimeZone *zone, int64_t now, When *when,
                    GError **error)
{
    if (!when->repeat)
        return !*words->until || fail(error, "\"until\" needs a repeat, such as \"every day\"");
    if (words->count) {
        start_at_first(when, zone);
        set_number(&when->repeat, "COUNT", words->count);
    }
    if (*words->until && !add_until(words, zone, now, when, error))
        return false;
    g_autofree char *rule = g_steal_pointer(&when->repeat);
    when->repeat = recurrence_normalize(rule, error);
    return when->repeat != NULL;
}

/* Models add a Z to local and UTC times alike, so a foreign offset is not believed. */
static bool check_offset(const char *offset, int64_t due_at, GTimeZone *zone, GError **error)
{
    g_autofree char *actual = clock_format(due_at, zone, "%z");
    g_autoptr(GString) given = g_string_new(*offset == 'z' ? "+0000" : offset);
    g_string_replace(given, ":", "", 0);
    return !*offset || text_is(given->str, actual) ||
           fail(error, "give the local time in %s, without Z or an offset",
                g_time_zone_get_identifier(zone));
}

/* when->repeat may hold a rule already, which the words then add to. */
static bool read_rule(TimeWords *words, When *when, GError **error)
{
    if (!when->repeat && *words->repeat &&
        !(when->repeat = recurrence_normalize(words->repeat, error)))
        return false;
    if (!add_weekdays(words, &when->repeat, error))
        return false;
    g_autofree char *count = recurrence_part(when->repeat, "COUNT");
    if (count) {
        words->count = (int)g_ascii_strtoll(count, NULL, 10);
        recurrence_set_part(&when->repeat, "COUNT", NULL);
    }
    move_clock_out(words, &when->repeat);
    /* The rule finds the day, and would lose this month if the start were moved on for it. */
    if (words->position)
        words->weekdays = 0;
    g_autofree char *checked = when->repeat ? recurrence_normalize(when->repeat, error) : NULL;
    return checked || !when->repeat;
}

static bool resolve(TimeWords *words, GTimeZone *zone, int64_t now, When *when, GError **error)
{
    if (words->hour > 23 || words->minute > 59)
        return fail(error, "there is no such time of day");
    if (words->ms_ahead && words->has_clock)
        return fail(error, "give a time of day or a length of time, not both");
    if (!read_rule(words, when, error) || !find_start(words, zone, now, when, error))
        return false;
    when->is_relative = words->is_relative && !words->has_clock;
    if (words->ms_ahead) {
        int64_t base = words->has_days_ahead ? recurrence_next(when->start, NULL, zone, now) : now;
        when->due_at = base == NEVER ? NEVER : base + words->ms_ahead;
        g_free(when->start);
        when->start = clock_format(when->due_at, zone, WALL_FORMAT);
    } else {
        when->due_at = recurrence_next(when->start, when->repeat, zone, now);
    }
    if (g_ascii_strtoll(when->start, NULL, 10) > LAST_YEAR)
        return fail(error, "that is too far ahead");
    g_autofree char *present = when_describe(now, NULL, zone);
    if (when->due_at == NEVER)
        return fail(error, "%s; it is now %s",
                    when->repeat ? "that repeat has no time to come" : "that time has passed",
                    present);
    return check_offset(words->offset, when->due_at, zone, error) &&
           add_end(words, zone, now, when, error);
}

bool when_means_once(const char *repeat)
{
    return !repeat || g_regex_match_simple("^(once|one[ _-]?(time|off)|none|no|never|null|false|)$",
                                           repeat, G_REGEX_CASELESS, 0);
}

bool when_parse(const char *at, const char *repeat, GTimeZone *zone, int64_t now, When *when,
                GError **error)
{
    TimeWords words = {0};
    g_autofree char *phrase =
        when_means_once(repeat) ? NULL : text_one_line(repeat, MAX_SENTENCE_BYTES);
    /* "every Monday" names a day too. */
    if (phrase && (*time_words_read(phrase, &words) || !*words.repeat)) {
        words = (TimeWords){0};
        if (!(when->repeat = recurrence_normalize(phrase, error)))
            return false;
    }
    g_autofree char *line = text_one_line(at ? at : "", MAX_SENTENCE_BYTES);
    if (*time_words_read(line, &words) || (!*line && !phrase))
        return fail(error, "give the time as HH:MM, YYYY-MM-DDTHH:MM or such as +20m");
    return resolve(&words, zone, now, when, error);
}

bool when_locate(const char *text, GTimeZone *zone, int64_t now, int64_t usual_day, Moment *moment,
                 GError **error)
{
    g_autofree char *line = text_one_line(text, MAX_SENTENCE_BYTES);
    TimeWords words = {0};
    const char *rest = time_words_read(text_is(line, "now") ? "+0m" : line, &words);
    g_autofree char *name = *rest && words.has_clock ? zone_names_find(rest, NULL) : NULL;
    g_autoptr(GTimeZone) other = name ? g_time_zone_new_identifier(name) : NULL;
    if (!*line || (*rest && !other) || *words.repeat || *words.until)
        return fail(error, "give a time as YYYY-MM-DDTHH:MM, YYYY-MM-DD, HH:MM or such as +1h");
    zone = other ? other : zone;
    bool is_length =
        words.is_relative && !words.has_clock && (words.ms_ahead || !words.has_days_ahead);
    *moment = (Moment){.has_clock = words.has_clock || words.usual_hour || is_length,
                       .has_day = names_day(&words) || is_length};
    GDate date = date_at(moment->has_day ? now : usual_day, zone);
    if (!find_date(&words, NULL, &date, error))
        return false;
    g_autofree char *wall =
        wall_time(&date, moment->has_clock ? likely_hour(&words, false) : 0, words.minute);
    int64_t length = words.days_ahead * DAY_MS + words.ms_ahead;
    moment->at = is_length ? now - now % MINUTE_MS + length : recurrence_moment(wall, zone);
    if (moment->at == NEVER)
        return fail(error, "there is no such time of day");
    if (moment->at < 0 || g_date_get_year(&date) > LAST_YEAR)
        return fail(error, "give a date from 1970 to %d", LAST_YEAR);
    return check_offset(words.offset, moment->at, zone, error);
}

/* A rule with hours of its own can only go on from one of its times. */
static bool skip_to(const char *at, const char *rule, GTimeZone *zone, int64_t now, When *when,
                    GError **error)
{
    g_auto(When) wanted = {0};
    return (when_parse(at, NULL, zone, now, &wanted, NULL) &&
            when_parse(at, rule, zone, now, when, NULL) && when->due_at == wanted.due_at) ||
           fail(error, "it comes several times a day, so give the new hours in repeat, or in at "
                       "the day and time with which it is to go on");
}

bool when_change(const When *old, const char *at, const char *repeat, GTimeZone *zone, int64_t now,
                 When *when, GError **error)
{
    TimeWords words = {0}, again = {0};
    time_words_read(at ? at : "", &words);
    time_words_read(repeat ? repeat : "", &again);
    bool keeps_rule = !text_is_set(repeat) && !*words.repeat;
    bool names_clock = words.has_clock || words.usual_hour;
    g_autofree char *rule =
        keeps_rule ? recurrence_left_after(old->start, old->repeat, zone, now) : g_strdup(repeat);
    if (keeps_rule && names_clock && recurrence_has(old->repeat, "BYHOUR"))
        return skip_to(names_day(&words) ? at : "", rule, zone, now, when, error);
    if (words.is_relative)
        return when_parse(at, rule, zone, now, when, error);

    /* A plain monthly rule takes its day from the start, which a short month may not have. */
    bool keeps_start = keeps_rule && old->repeat && !recurrence_has(rule, "COUNT");
    g_autofree char *was =
        keeps_start ? g_strdup(old->start) : clock_format(old->due_at, zone, WALL_FORMAT);
    const char *old_clock = strchr(was, 'T') + 1;
    bool picks_days =
        !keeps_rule && repeat &&
        g_regex_match_simple("BY(DAY|MONTH)|daily|weekday|every day", repeat, G_REGEX_CASELESS, 0);
    bool keeps_day = !names_day(&words) && !names_day(&again) && !picks_days;
    g_autofree char *whole =
        g_strdup_printf("%.*s %s %s", keeps_day ? (int)(old_clock - was - 1) : 0, was, at ? at : "",
                        names_clock || again.has_clock || again.usual_hour ? "" : old_clock);
    if (when_parse(whole, rule, zone, now, when, names_clock && keeps_day ? NULL : error))
        return true;
    /* That time of its day has passed, so the next one is meant. */
    when_clear(when);
    return names_clock && keeps_day && when_parse(at, rule, zone, now, when, error);
}

static const char *skip_word(const char *text, const char *word)
{
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : text;
}

/* In "pack for tomorrow" and "say good morning", the time belongs to the text. */
static bool awaits_object(const char *text, const char *end)
{
    g_autofree char *start = g_strndup(text, (size_t)(end - text));
    return g_regex_match_simple("\\b(for|about|of|until|by|before|since|good|last)$", start,
                                G_REGEX_CASELESS, 0);
}

char *when_split(const char *sentence, GTimeZone *zone, int64_t now, When *when, GError **error)
{
    g_autofree char *line = text_one_line(sentence, MAX_SENTENCE_BYTES);
    size_t length = strlen(line);
    while (length && strchr(".!", line[length - 1]))
        line[--length] = '\0';
    const char *beginning = skip_word(skip_word(line, "me "), "us ");
    TimeWords words = {.is_loose = true};
    const char *text = time_words_read(beginning, &words);
    const char *end = *text == ':' && words.has_clock ? NULL : strchr(text, ' ');
    for (; end; end = strchr(end + 1, ' ')) {
        TimeWords more = words;
        if (*time_words_read(end, &more) || (*more.until && !*more.repeat))
            continue;
        if (words.has_clock && awaits_object(text, end))
            end = NULL;
        else
            words = more;
        break;
    }
    g_autofree char *middle = g_strndup(text, end ? (size_t)(end - text) : strlen(text));
    const char *rest = middle + strspn(middle, ":- ");
    /* "Tomorrow 7 gym" would come at nine, and "tomorrow 2 eggs" is no time. */
    bool may_be_hour =
        text != beginning && !words.has_clock && !words.ms_ahead &&
        g_regex_match_simple("^([01]?\\d|2[0-3]|[01]?\\d[0-5]\\d|2[0-3][0-5]\\d)h? ", rest, 0, 0);
    /* "In 1h30 stir" would come half an hour early. */
    may_be_hour |= text != beginning && words.ms_ahead && words.ms_ahead % HOUR_MS == 0 &&
                   g_regex_match_simple("^[0-5]\\d ", rest, 0, 0);
    if ((text == beginning && !end) ||
        (*middle != ':' &&
         (may_be_hour || time_words_are_left(rest, &words, text != beginning, end != NULL)))) {
        fail(error, "its time is not clear");
        return NULL;
    }
    return resolve(&words, zone, now, when, error)
               ? g_strdup(skip_word(skip_word(rest, "to "), "that "))
               : NULL;
}

char *when_describe(int64_t due_at, const char *repeat, GTimeZone *zone)
{
    g_autofree char *date = clock_format(due_at, zone, DATE_FORMAT);
    g_autofree char *words = rule_words(repeat, zone);
    return g_strdup_printf("%s (%s)%s%s", date, g_time_zone_get_identifier(zone),
                           words ? ", repeating " : "", words ? words : "");
}
