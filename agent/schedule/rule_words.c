#include "schedule/rule_words.h"

#include "base/text.h"
#include "schedule/recurrence.h"

#include <string.h>

#define WORKING_DAYS "MO,TU,WE,TH,FR"

static int number(const char *digits)
{
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

/* Removes the part from the rule, so that what is left has not been said yet. */
static char *take(char **rule, const char *name)
{
    char *value = recurrence_part(*rule, name);
    recurrence_set_part(rule, name, NULL);
    return value;
}

static void say_ordinal(GString *text, int position)
{
    int n = ABS(position);
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    if (position != -1)
        g_string_append_printf(text, "%d%s%s", n, endings[n % 10 < 4 && n / 10 != 1 ? n % 10 : 0],
                               position < 0 ? " " : "");
    if (position < 0)
        g_string_append(text, "last");
}

static void say_position(GString *text, const char *item)
{
    static const char *const names[] = {"first", "second", "third", "fourth"};
    int position = number(item);
    if (position >= 1 && position <= (int)G_N_ELEMENTS(names))
        g_string_append(text, names[position - 1]);
    else
        say_ordinal(text, position);
}

static void say_weekday(GString *text, const char *item)
{
    static const char *const names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                        "Friday", "Saturday", "Sunday"};
    if (number(item)) {
        g_string_append(text, "the ");
        say_position(text, item);
        g_string_append_c(text, ' ');
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strncasecmp(item + strspn(item, "+-0123456789"), names[i], 2) == 0)
            g_string_append(text, names[i]);
}

static void say_month_day(GString *text, const char *item)
{
    say_ordinal(text, number(item));
    g_string_append(text, number(item) < 0 ? " day" : "");
}

static void say_month(GString *text, const char *item)
{
    g_autoptr(GDateTime) day = g_date_time_new_utc(2000, CLAMP(number(item), 1, 12), 1, 0, 0, 0);
    g_autofree char *name = g_date_time_format(day, "%B");
    g_string_append(text, name);
}

static void say_hour(GString *text, const char *item)
{
    g_string_append_printf(text, "%02d", number(item));
}

/* "a, b and c" after the lead; nothing for a NULL list. */
static void say_list(GString *text, const char *lead, const char *list,
                     void (*say)(GString *text, const char *item), const char *after_each)
{
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);
    for (guint i = 0; items[i]; i++) {
        g_string_append(text, i == 0 ? lead : items[i + 1] ? ", " : " and ");
        say(text, items[i]);
        g_string_append(text, after_each);
    }
}

static void say_frequency(GString *text, const char *frequency, int interval)
{
    g_autofree char *adverb = g_ascii_strdown(frequency, -1);
    if (interval <= 1)
        g_string_append(text, adverb);
    else if (text_is(adverb, "daily"))
        g_string_append_printf(text, "every %d days", interval);
    else
        g_string_append_printf(text, "every %d %.*ss", interval, (int)strlen(adverb) - 2, adverb);
}

static void say_days(GString *text, char **rule)
{
    g_autofree char *weekdays = take(rule, "BYDAY");
    g_autofree char *days = take(rule, "BYMONTHDAY");
    g_autofree char *positions = recurrence_part(*rule, "BYSETPOS");
    bool is_working = text_is(weekdays, WORKING_DAYS);
    if (is_working && (text_is(text->str, "weekly") || text_is(text->str, "daily"))) {
        g_string_assign(text, "weekdays");
    } else if (positions && weekdays) {
        recurrence_set_part(rule, "BYSETPOS", NULL);
        say_list(text, " on the ", positions, say_position, "");
        g_string_append(text, is_working ? " working day" : "");
        say_list(text, strchr(weekdays, ',') ? " of " : " ", is_working ? NULL : weekdays,
                 say_weekday, "");
    } else {
        say_list(text, " on ", weekdays, say_weekday, "");
    }
    /* As recurrence_fit_short_months() writes the 29th and the 30th. */
    if (!weekdays && text_is(positions, "-1") && days && g_str_has_prefix(days, "28,29")) {
        recurrence_set_part(rule, "BYSETPOS", NULL);
        say_list(text, " on the ", strrchr(days, ',') + 1, say_month_day, "");
    } else {
        say_list(text, weekdays ? " the " : " on the ", days, say_month_day, "");
    }
}

static void say_until(GString *text, int64_t moment, GTimeZone *zone)
{
    g_autofree char *day = clock_format(moment, zone, "%A %-d %B %Y");
    g_autofree char *time = clock_format(moment, zone, " at %H:%M");
    g_string_append_printf(text, ", until %s%s", day, text_is(time, " at 23:59") ? "" : time);
}

char *rule_words(const char *whole, GTimeZone *zone)
{
    g_autofree char *rule = g_strdup(whole);
    g_autofree char *frequency = rule ? take(&rule, "FREQ") : NULL;
    if (!frequency)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *interval = take(&rule, "INTERVAL");
    say_frequency(text, frequency, number(interval));
    say_days(text, &rule);
    g_autofree char *months = take(&rule, "BYMONTH");
    say_list(text, " in ", months, say_month, "");
    g_autofree char *minutes = recurrence_part(rule, "BYMINUTE");
    if (minutes && !strchr(minutes, ',') && recurrence_has(rule, "BYHOUR")) {
        g_autofree char *hours = take(&rule, "BYHOUR");
        g_autofree char *past = g_strdup_printf(":%02d", number(minutes));
        say_list(text, " at ", hours, say_hour, past);
        recurrence_set_part(&rule, "BYMINUTE", NULL);
    }
    g_autofree char *until = take(&rule, "UNTIL");
    g_autofree char *count = take(&rule, "COUNT");
    recurrence_set_part(&rule, "WKST", NULL);
    if (*rule)
        g_string_append_printf(text, " (%s)", rule);
    if (until)
        say_until(text, recurrence_until(whole, zone), zone);
    if (count)
        g_string_append_printf(text, ", %d time%s", number(count), number(count) == 1 ? "" : "s");
    return text_take(&text);
}
