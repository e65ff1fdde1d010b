#include "schedule/recurrence.h"
#include "schedule/rule_words.h"

typedef struct {
    const char *name, *zone, *start, *repeat, *after;
    const char *expected; /* The next three occurrences. */
} Case;

static const Case cases[] = {
    {"daily-keeps-its-hour-in-spring", "Europe/Lisbon", "2027-03-01T08:00", "daily",
     "2027-03-26T09:00:00Z", "03-27 08:00+0000, 03-28 08:00+0100, 03-29 08:00+0100"},
    {"skipped-time-does-not-stick", "America/New_York", "2027-03-13T02:30", "daily",
     "2027-03-13T00:00:00Z", "03-13 02:30-0500, 03-14 03:00-0400, 03-15 02:30-0400"},
    {"start-in-the-gap", "America/New_York", "2027-03-14T02:30", "daily", "2027-03-13T00:00:00Z",
     "03-14 03:00-0400, 03-15 02:30-0400, 03-16 02:30-0400"},
    {"repeated-time-comes-once", "America/New_York", "2027-11-06T01:30", "daily",
     "2027-11-06T00:00:00Z", "11-06 01:30-0400, 11-07 01:30-0500, 11-08 01:30-0500"},
    {"half-hour-change", "Australia/Lord_Howe", "2027-04-03T09:00", "daily", "2027-04-02T00:00:00Z",
     "04-03 09:00+1100, 04-04 09:00+1030, 04-05 09:00+1030"},
    {"skipped-midnight", "America/Havana", "2021-03-13T00:00", "daily", "2021-03-13T00:00:00Z",
     "03-13 00:00-0500, 03-14 01:00-0400, 03-15 00:00-0400"},
    {"weekdays-are-local", "Pacific/Auckland", "2027-01-01T07:00", "weekdays",
     "2027-01-07T00:00:00Z", "01-08 07:00+1300, 01-11 07:00+1300, 01-12 07:00+1300"},
    {"fortnight", "Asia/Kolkata", "2027-01-04T18:00", "every 2 weeks", "2027-01-05T00:00:00Z",
     "01-18 18:00+0530, 02-01 18:00+0530, 02-15 18:00+0530"},
    {"the-31st-returns", "UTC", "2027-01-31T09:00", "monthly", "2027-02-01T00:00:00Z",
     "02-28 09:00+0000, 03-31 09:00+0000, 04-30 09:00+0000"},
    {"leap-day-returns", "UTC", "2024-02-29T09:00", "yearly", "2027-01-01T00:00:00Z",
     "02-28 09:00+0000, 02-29 09:00+0000, 02-28 09:00+0000"},
    {"start-before-1970", "UTC", "1955-06-07T09:00", "yearly", "2027-01-01T00:00:00Z",
     "06-07 09:00+0000, 06-07 09:00+0000, 06-07 09:00+0000"},
    {"hours-are-elapsed-time", "America/New_York", "2027-11-07T00:30", "hourly",
     "2027-11-07T04:30:00Z", "11-07 01:30-0400, 11-07 01:30-0500, 11-07 02:30-0500"},
    {"the-30th-returns", "UTC", "2027-01-30T09:00", "monthly", "2027-02-01T00:00:00Z",
     "02-28 09:00+0000, 03-30 09:00+0000, 04-30 09:00+0000"},
    {"first-friday", "UTC", "2027-01-02T09:00", "FREQ=MONTHLY;BYDAY=1FR", "2027-01-01T00:00:00Z",
     "02-05 09:00+0000, 03-05 09:00+0000, 04-02 09:00+0000"},
    {"last-working-day", "UTC", "2027-01-02T09:00", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
     "2027-01-01T00:00:00Z", "01-29 09:00+0000, 02-26 09:00+0000, 03-31 09:00+0000"},
    {"an-old-fortnight-keeps-its-weeks", "UTC", "2009-12-31T09:00",
     "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH", "2027-01-01T00:00:00Z",
     "01-04 09:00+0000, 01-07 09:00+0000, 01-18 09:00+0000"},
    {"until-includes-its-day", "Asia/Tokyo", "2027-01-01T20:00", "FREQ=DAILY;UNTIL=20270104",
     "2027-01-03T00:00:00Z", "01-03 20:00+0900, 01-04 20:00+0900"},
    {"until-in-utc", "Asia/Tokyo", "2027-01-01T20:00", "FREQ=DAILY;UNTIL=20270104T105959Z",
     "2027-01-03T00:00:00Z", "01-03 20:00+0900"},
    {"count-is-from-the-start", "UTC", "2027-01-01T09:00", "FREQ=DAILY;COUNT=4",
     "2027-01-03T00:00:00Z", "01-03 09:00+0000, 01-04 09:00+0000"},
    {"count-of-hours", "UTC", "2027-01-01T09:00", "FREQ=HOURLY;INTERVAL=8;COUNT=2",
     "2027-01-01T00:00:00Z", "01-01 09:00+0000, 01-01 17:00+0000"},
    {"impossible", "UTC", "2027-01-01T09:00", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
     "2027-01-01T00:00:00Z", ""},
    {"once", "UTC", "2027-01-02T09:00", NULL, "2027-01-01T00:00:00Z", "01-02 09:00+0000"},
};

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(row->zone);
    g_autoptr(GDateTime) after = g_date_time_new_from_iso8601(row->after, NULL);
    int64_t moment = g_date_time_to_unix(after) * SECOND_MS;
    g_autofree char *rule = row->repeat ? recurrence_normalize(row->repeat, NULL) : NULL;
    g_autoptr(GString) found = g_string_new(NULL);
    for (int i = 0; i < 3; i++) {
        moment = recurrence_next(row->start, rule, zone, moment);
        if (moment == NEVER)
            break;
        g_autofree char *shown = clock_format(moment, zone, "%m-%d %H:%M%z");
        g_string_append_printf(found, "%s%s", i ? ", " : "", shown);
    }
    g_assert_cmpstr(found->str, ==, row->expected);
}

static void check_normal_forms(void)
{
    static const char *const forms[][2] = {
        {"Daily", "daily"},
        {"every day", "daily"},
        {"weekdays", "weekdays"},
        {"every weekday", "weekdays"},
        {"2w", "every 2 weeks"},
        {"every other month", "every 2 months"},
        {"30m", "every 30 minutes"},
        {"every 1 hours", "hourly"},
        {"every minute", NULL},
        {"every 0 days", NULL},
        {"sometimes", NULL},
        {"", NULL},
        {"rrule:freq=monthly;byday=-1su;count=3", "monthly on the last Sunday, 3 times"},
        {"FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "yearly on the fourth Thursday in November"},
        {"FREQ=MONTHLY;BYMONTHDAY=1,12,22", "monthly on the 1st, 12th and 22nd"},
        {"FREQ=YEARLY;BYWEEKNO=20", "yearly (BYWEEKNO=20)"},
        {"FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", NULL},
        {"FREQ=WEEKLY;BYDAY=MO,TU;BYSETPOS=-1", NULL},
        {"FREQ=DAILY;BYHOUR=25", NULL},
        {"FREQ=DAILY;COUNT=0", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *normal = recurrence_normalize(forms[i][0], NULL);
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        g_autofree char *words = rule_words(normal, utc);
        g_assert_cmpstr(words, ==, forms[i][1]);
    }
    g_autofree char *spaces = g_strnfill(1 << 16, ' ');
    g_assert_null(recurrence_normalize(spaces, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/recurrence/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    g_test_add_func("/recurrence/normal-forms", check_normal_forms);
    return g_test_run();
}
