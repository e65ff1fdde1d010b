#include "base/clock.h"
#include "schedule/rule_words.h"
#include "schedule/when.h"

/* Wednesday 10 February 2027, 14:00 in Los Angeles. */
#define NOW (INT64_C(1802296800) * SECOND_MS)
#define UNREADABLE "give the time as HH:MM, YYYY-MM-DDTHH:MM or such as +20m"
#define NO_REPEAT                                                                                  \
    "a repeat is such as daily, weekdays, \"every 2 weeks\", or an RFC 5545 rule such as "         \
    "FREQ=MONTHLY;BYDAY=1FR"
#define UNCLEAR "its time is not clear"
#define PASSED                                                                                     \
    "that time has passed; it is now Wednesday 10 February 2027 at 14:00 (America/Los_Angeles)"

typedef struct {
    const char *typed;
    const char *expected; /* "time[ repeat][: text]", or the error. */
    const char *repeat;
} Case;

static const Case arguments[] = {
    {"17:00", "2027-02-10 17:00"},
    {"9:00", "2027-02-11 09:00"},
    {"17:00", "2027-02-10 17:00", "one-time"},
    {"5:30", "2027-02-11 05:30"},
    {"tonight 01:00", "2027-02-11 01:00"},
    {"14:00", "2027-02-11 14:00"},
    {"2027-03-05T09:30", "2027-03-05 09:30", "once"},
    {"2027-03-05 09:30:00", "2027-03-05 09:30"},
    {"2027-03-05", "2027-03-05 09:00"},
    {"2027-07-05T09:30:00-07:00", "2027-07-05 09:30"},
    {"2027-03-05T09:30Z", "give the local time in America/Los_Angeles, without Z or an offset"},
    {"+20m", "2027-02-10 14:20"},
    {"+1h30m", "2027-02-10 15:30"},
    {"+1d2h", "2027-02-11 16:00"},
    {"+5w", "2027-03-17 14:00"},
    {"+0m", PASSED},
    {"friday 17:00", "2027-02-12 17:00"},
    {"wednesday 09:00", "2027-02-17 09:00"},
    {"08:00", "2027-02-11 08:00 daily", "daily"},
    {"saturday 08:00", "2027-02-15 08:00 weekdays", "weekdays"},
    {"08:00", "2027-02-15 08:00 weekly", "every Monday"},
    {"1990-03-05T10:00", "2027-03-05 10:00 yearly", "yearly"},
    {NULL, "2027-02-10 14:30 every 30 minutes", "30m"},
    {NULL, "2027-02-10 16:00 every 2 hours", "every 2 hrs"},
    {NULL, "2027-02-10 14:05 every 5 minutes", "5m"},
    {NULL, "nothing repeats more often than every 5 minutes", "4m"},
    {"08:00", NO_REPEAT, "daily                           until May"},
    {"08:00", NO_REPEAT, "毎週月曜日と木曜日の朝と夕方"},
    {"08:00", "2027-03-05 08:00 monthly on the first Friday", "FREQ=MONTHLY;BYDAY=1FR"},
    {"", "2027-02-11 07:30 weekly on Monday and Thursday",
     "FREQ=WEEKLY;BYDAY=MO,TH;BYHOUR=7;BYMINUTE=30"},
    {"08:00", "2027-02-10 20:00 daily at 08:00 and 20:00, 6 times",
     "FREQ=DAILY;BYHOUR=8,20;COUNT=6"},
    {"08:00", "2027-02-11 08:00 daily, until Friday 12 February 2027", "daily until friday"},
    {"08:00",
     "that repeat has no time to come; it is now Wednesday 10 February 2027 at 14:00 "
     "(America/Los_Angeles)",
     "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"},
    {"2199-12-31T23:59", "2199-12-31 23:59"},
    {"2200-01-01T00:00", "that is too far ahead"},
    {"2027-02-10T13:59", PASSED},
    {"today 09:00", PASSED},
    {"2027-02-29T09:00", "there is no such date"},
    {"2027-00-00T09:00", "there is no such date"},
    {"30 February", "there is no such date"},
    {"Monday 2027-02-12 09:00", "that date is not on that weekday"},
    {"25:00", "there is no such time of day"},
    {"9999-12-31T23:59", "that is too far ahead"},
    {"soon", UNREADABLE},
    {"", UNREADABLE},
};

static const Case sentences[] = {
    {"in 20 minutes check the oven", "2027-02-10 14:20: check the oven"},
    {"me in half an hour to stir", "2027-02-10 14:30: stir"},
    {"me to call Inês at 6", "2027-02-10 18:00: call Inês"},
    {"call Rui tomorrow at 6pm.", "2027-02-11 18:00: call Rui"},
    {"Tomorrow call Rui at 7", "2027-02-11 07:00: call Rui"},
    {"tomorrow at 3 dentist", "2027-02-11 15:00: dentist"},
    {"tomorrow evening at 7:30 dinner", "2027-02-11 19:30: dinner"},
    {"at 9 tonight: pills", "2027-02-10 21:00: pills"},
    {"tonight at midnight sleep", "2027-02-11 00:00: sleep"},
    {"at 5pm book a table at 8", "2027-02-10 17:00: book a table at 8"},
    {"18:00 call Rui", "2027-02-10 18:00: call Rui"},
    {"6:30pm bins out", "2027-02-10 18:30: bins out"},
    {"18h30 jantar", "2027-02-10 18:30: jantar"},
    {"next wednesday 12am sale", "2027-02-17 00:00: sale"},
    {"March 5th at noon 2 tickets", "2027-03-05 12:00: 2 tickets"},
    {"on 29 Feb leap", "2028-02-29 09:00: leap"},
    {"in 2 days at 10:00 pack", "2027-02-12 10:00: pack"},
    {"every Monday at 8:00 bins", "2027-02-15 08:00 weekly: bins"},
    {"stretch every day at 08:00", "2027-02-11 08:00 daily: stretch"},
    {"every month on the 31st rent", "2027-02-28 09:00 monthly: rent"},
    {"every 2 hours drink water", "2027-02-10 16:00 every 2 hours: drink water"},
    {"buy sun cream tomorrow", "2027-02-11 09:00: buy sun cream"},
    {"at 5pm sun cream", "2027-02-10 17:00: sun cream"},
    {"tomorrow Friday's report", "2027-02-11 09:00: Friday's report"},
    {"call Rui at 5:30", "2027-02-10 17:30: call Rui"},
    {"tomorrow at 05:30 flight", "2027-02-11 05:30: flight"},
    {"every day at 6:30 wake up", "2027-02-11 06:30 daily: wake up"},
    {"tomorrow at 3:30 dentist", "2027-02-11 15:30: dentist"},
    {"tonight at 1am oven", "2027-02-11 01:00: oven"},
    {"tonight at 12 sleep", "2027-02-11 00:00: sleep"},
    {"friday night at 2 taxi", "2027-02-13 02:00: taxi"},
    {"tomorrow afternoon at 2 tea", "2027-02-11 14:00: tea"},
    {"tomorrow at 9am night cream", "2027-02-11 09:00: night cream"},
    {"tomorrow at 7 in the evening dinner", "2027-02-11 19:00: dinner"},
    {"at 5pm buy tickets for Friday", "2027-02-10 17:00: buy tickets for Friday"},
    {"at 5pm pack for tomorrow morning", "2027-02-10 17:00: pack for tomorrow morning"},
    {"tomorrow at 8 say good morning", "2027-02-11 08:00: say good morning"},
    {"in 10 minutes confirm dinner at 8", "2027-02-10 14:10: confirm dinner at 8"},
    {"in 2 hours ask about Monday", "2027-02-10 16:00: ask about Monday"},
    {"pay rent next month at 10", "2027-03-10 10:00: pay rent"},
    {"next week call Rui", "2027-02-17 09:00: call Rui"},
    {"every Monday, Thursday at 7am bins", "2027-02-11 07:00 weekly on Monday and Thursday: bins"},
    {"gym every Mon, Wed and Sat at 8pm",
     "2027-02-10 20:00 weekly on Monday, Wednesday and Saturday: gym"},
    {"mondays & fridays at 8 swim", "2027-02-12 08:00 weekly on Monday and Friday: swim"},
    {"every Monday to Friday at 8 bus", "2027-02-11 08:00 weekdays: bus"},
    {"every other Monday and Tuesday at 8 kids",
     "2027-02-15 08:00 every 2 weeks on Monday and Tuesday: kids"},
    {"every weekend at 10 plants", "2027-02-13 10:00 weekly on Saturday and Sunday: plants"},
    {"pills every day except weekends at 8", "2027-02-11 08:00 weekdays: pills"},
    {"every day at 8 until friday antibiotics",
     "2027-02-11 08:00 daily, until Friday 12 February 2027: antibiotics"},
    {"every day at 8 antibiotics until 5 March",
     "2027-02-11 08:00 daily, until Friday 5 March 2027: antibiotics"},
    {"every day at 8 for 5 days drops",
     "2027-02-11 08:00 daily, until Monday 15 February 2027: drops"},
    {"every hour until 6pm stretch",
     "2027-02-10 15:00 hourly, until Wednesday 10 February 2027 at 18:00: stretch"},
    {"every day at 8 walk for 20 minutes", "2027-02-11 08:00 daily: walk for 20 minutes"},
    {"every 8 hours 6 times pill", "2027-02-10 22:00 every 8 hours, 6 times: pill"},
    {"every month on the 31st 2 times rent",
     "2027-02-28 09:00 monthly on the last day, 2 times: rent"},
    {"first Friday of the month at 10 club", "2027-03-05 10:00 monthly on the first Friday: club"},
    {"invoice on the last working day",
     "2027-02-26 09:00 monthly on the last working day: invoice"},
    {"the last day of every month meter", "2027-02-28 09:00 monthly on the last day: meter"},
    {"at 6 run for 20 minutes", "2027-02-10 18:00: run for 20 minutes"},
    {"tomorrow at 9 keep the car until friday", "2027-02-11 09:00: keep the car until friday"},
    {"tomorrow at 9: ask if twice a day is enough",
     "2027-02-11 09:00: ask if twice a day is enough"},
    {"every friday at 8 until tomorrow x", "that would end before its first time"},
    {"on Monday and Thursday at 8 gym",
     "several days need a weekly repeat, as in \"every Monday and Thursday\""},
    {"every day at 8 until christmas chocolate", UNCLEAR},
    {"every day at 8 chocolate until christmas", UNCLEAR},
    {"every day at 8 and 20:00 pills", UNCLEAR},
    {"every Monday at 7, Thursday at 8 bins", UNCLEAR},
    {"every weekday at 8 except holidays bus", UNCLEAR},
    {"at 8 pills twice a day", UNCLEAR},
    {"club every second Friday at 10", UNCLEAR},
    {"call Rui before 6pm", UNCLEAR},
    {"in an hour and a half stir", UNCLEAR},
    {"dentist on 5/3 at 10", UNCLEAR},
    {"pay rent on the 1st of every month", "2027-03-01 09:00 monthly: pay rent"},
    {"15th of each month at 8 meter", "2027-02-15 08:00 monthly: meter"},
    {"me on monday at half past 8 about the dentist", UNCLEAR},
    {"tomorrow at eight gym", UNCLEAR},
    {"friday around 5 call Rui", UNCLEAR},
    {"tomorrow call Rui at 6pm about the car", UNCLEAR},
    {"tomorrow after lunch pills", UNCLEAR},
    {"call Rui tomorrow about the car at 6pm", UNCLEAR},
    {"tmrw pills at 8am", UNCLEAR},
    {"pay rent by the 5th please every month", UNCLEAR},
    {"on sat football at 10", UNCLEAR},
    {"tomorrow 8-9 yoga", UNCLEAR},
    {"in 1 hour 30 stir", UNCLEAR},
    {"in 1h30 stir", UNCLEAR},
    {"tomorrow 7 gym", UNCLEAR},
    {"every monday 1830 choir", UNCLEAR},
    {"tomorrow: 2 eggs", "2027-02-11 09:00: 2 eggs"},
    {"tomorrow at 7 2 eggs", "2027-02-11 07:00: 2 eggs"},
    {"in 5 minutes 2 eggs", "2027-02-10 14:05: 2 eggs"},
    {"15/1 pay rent", UNCLEAR},
    {"call Rui at 6 about the car", UNCLEAR},
    {"amanhã 9:00 dentista", UNCLEAR},
    {"9:00 amanhã dentista", UNCLEAR},
    {"Zahnarzt morgen um 9:00", UNCLEAR},
    {"9am kal dentist", UNCLEAR},
    {"9:00 morgen Zahnarzt", UNCLEAR},
    {"9:00 明天看牙医", UNCLEAR},
    {"at 9:00 завтра к врачу", UNCLEAR},
    {"dentista mañana at 9", UNCLEAR},
    {"18h30 mon médicament", UNCLEAR},
    {"at 9 mon bins", UNCLEAR},
    {"in 2 días pagar", UNCLEAR},
    {"2027-03-05 Zahnarzt um 15 Uhr", UNCLEAR},
    {"18:00: ligar à mãe", "2027-02-10 18:00: ligar à mãe"},
    {"today 18:00 ligar à mãe", "2027-02-10 18:00: ligar à mãe"},
    {"mon 9:00 put out bins", "2027-02-15 09:00: put out bins"},
    {"buy 2 apples", UNCLEAR},
    {"", UNCLEAR},
};

static char *show(const When *when, GTimeZone *zone, const char *text, const GError *error)
{
    if (error)
        return g_strdup(error->message);
    g_autofree char *time = clock_format(when->due_at, zone, "%F %H:%M");
    g_autofree char *repeat = rule_words(when->repeat, zone);
    return g_strconcat(time, repeat ? " " : "", repeat ? repeat : "", text ? ": " : NULL, text,
                       NULL);
}

static void check(const Case *row, bool is_sentence)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/Los_Angeles");
    g_auto(When) when = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *text = is_sentence ? when_split(row->typed, zone, NOW, &when, &error) : NULL;
    if (!is_sentence)
        when_parse(row->typed, row->repeat, zone, NOW, &when, &error);
    g_autofree char *found = show(&when, zone, text, error);
    g_assert_cmpstr(found, ==, row->expected);
}

static void check_argument(const void *row)
{
    check(row, false);
}

static void check_sentence(const void *row)
{
    check(row, true);
}

static void check_changes(void)
{
    static const struct {
        const char *was_at, *was_repeat, *at, *repeat, *expected;
    } changes[] = {
        {"friday 17:00", NULL, "20:00", NULL, "2027-02-12 20:00"},
        {"friday 17:00", NULL, "monday", NULL, "2027-02-15 17:00"},
        {"17:00", NULL, "09:00", NULL, "2027-02-11 09:00"},
        {"17:00", NULL, "+1h", NULL, "2027-02-10 15:00"},
        {"friday 17:00", NULL, NULL, "weekly", "2027-02-12 17:00 weekly"},
        {"monday 07:00", "weekly", "20:00", NULL, "2027-02-15 20:00 weekly"},
        {"monday 07:00", "weekly", "thursday", NULL, "2027-02-11 07:00 weekly"},
        {"monday 07:00", "weekly", NULL, "once", "2027-02-15 07:00"},
        {"monday 07:00", "weekly", NULL, "daily", "2027-02-11 07:00 daily"},
        {"monday 07:00", "weekly", NULL, "FREQ=WEEKLY;BYDAY=MO,FR",
         "2027-02-12 07:00 weekly on Monday and Friday"},
        {"07:00", "FREQ=DAILY;COUNT=3", "08:00", NULL, "2027-02-11 08:00 daily, 3 times"},
    };
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/Los_Angeles");
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_auto(When) old = {0}, changed = {0};
        g_autoptr(GError) error = NULL;
        g_assert_true(when_parse(changes[i].was_at, changes[i].was_repeat, zone, NOW, &old, NULL));
        when_change(&old, changes[i].at, changes[i].repeat, zone, NOW, &changed, &error);
        g_autofree char *found = show(&changed, zone, NULL, error);
        g_assert_cmpstr(found, ==, changes[i].expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        g_autofree char *path = g_strdup_printf("/when/argument/%zu", i);
        g_test_add_data_func(path, &arguments[i], check_argument);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
        g_autofree char *path = g_strdup_printf("/when/sentence/%zu", i);
        g_test_add_data_func(path, &sentences[i], check_sentence);
    }
    g_test_add_func("/when/changes", check_changes);
    return g_test_run();
}
